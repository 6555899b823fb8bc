#pragma once

#include <mutex>

#include "plan/executable.h"
#include "provider/runtime.h"

namespace vulkite::provider {

// Adds an event for each dispatch to ONNX Runtime's profile. ONNX Runtime releases it.
class Profiler : public OrtEpProfilerImpl {
 public:
  explicit Profiler(const Runtime& ort);

  // Where the node that this thread is running puts its times. Null unless it is being profiled.
  static DispatchTimes* current_times();

 private:
  void collect();
  void report(OrtProfilingEventsContainer* container);

  Runtime ort_;
  Clock::time_point origin_;  // of ONNX Runtime's timeline
  std::mutex mutex_;
  DispatchTimes times_;
};

}  // namespace vulkite::provider
