#pragma once

#include "plan/executable.h"
#include "provider/runtime.h"

namespace vulkite::provider {

// Adds an event for each dispatch to ONNX Runtime's profile. ONNX Runtime releases it.
OrtEpProfilerImpl* make_profiler(const Runtime& ort);

// Where the node that this thread is starting puts its times. Null unless it is being profiled.
DispatchTimes* claim_profiled_times();

}  // namespace vulkite::provider
