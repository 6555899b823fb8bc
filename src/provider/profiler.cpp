#include "provider/profiler.h"

#include <fmt/format.h>

#include <array>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "provider/placement.h"

namespace vulkite::provider {
namespace {

// As many as ONNX Runtime keeps of its own.
constexpr size_t kMaxEvents = 1'000'000;
constexpr int32_t kNoId = -1;

// ONNX Runtime starts a node's event, runs the node and stops the event on one thread. It never
// stops the event of a run whose arguments are wrong, so a start counts for one node at most.
struct ThreadEvents {
  bool just_started = false;
  DispatchTimes times;
};

ThreadEvents& thread_events() {
  thread_local ThreadEvents events;
  return events;
}

class Profiler : public OrtEpProfilerImpl {
 public:
  explicit Profiler(const Runtime& ort);

 private:
  void collect();
  void report(OrtProfilingEventsContainer* container);

  Runtime ort_;
  Clock::time_point origin_;  // of ONNX Runtime's timeline
  std::mutex mutex_;
  DispatchTimes times_;
};

Profiler& profiler(OrtEpProfilerImpl* self) { return *static_cast<Profiler*>(self); }

int64_t whole_microseconds(Clock::duration duration) {
  return std::chrono::round<std::chrono::microseconds>(duration).count();
}

Profiler::Profiler(const Runtime& ort) : OrtEpProfilerImpl{}, ort_(ort) {
  ort_version_supported = kApiVersion;
  Release = [](OrtEpProfilerImpl* self) noexcept { delete &profiler(self); };
  StartProfiling = [](OrtEpProfilerImpl* self, int64_t elapsed_ns) noexcept -> OrtStatus* {
    profiler(self).origin_ = Clock::now() - std::chrono::nanoseconds(elapsed_ns);
    return nullptr;
  };
  StartEvent = [](OrtEpProfilerImpl*, uint64_t) noexcept -> OrtStatus* {
    thread_events() = {.just_started = true};
    return nullptr;
  };
  StopEvent = [](OrtEpProfilerImpl* self, uint64_t, const OrtProfilingEvent*) noexcept {
    thread_events().just_started = false;
    return profiler(self).ort_.guard([&] { profiler(self).collect(); });
  };
  EndProfiling = [](OrtEpProfilerImpl* self, OrtProfilingEventsContainer* container) noexcept {
    return profiler(self).ort_.guard([&] { profiler(self).report(container); });
  };
}

void Profiler::collect() {
  const DispatchTimes times = std::exchange(thread_events().times, {});
  const std::scoped_lock lock(mutex_);
  if (times_.size() < kMaxEvents) times_.insert(times_.end(), times.begin(), times.end());
}

void Profiler::report(OrtProfilingEventsContainer* container) {
  const std::scoped_lock lock(mutex_);
  for (const DispatchTime& time : std::exchange(times_, {})) {
    // Both ends are rounded, so that neighbours never overlap.
    const int64_t start = whole_microseconds(time.start - origin_);
    const int64_t end = whole_microseconds(time.start + time.duration - origin_);
    const std::string exact = fmt::to_string(std::chrono::nanoseconds(time.duration).count());
    // ONNX Runtime escapes nothing, but takes a value that starts with a bracket for JSON.
    const std::string nodes = nlohmann::json::array({time.nodes})
                                  .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    const std::array keys{"provider", "nodes", "nanoseconds"};
    const std::array values{kProviderName, nodes.c_str(), exact.c_str()};
    const OrtOwned<OrtProfilingEvent> event(
        ort_.get<OrtProfilingEvent*>(ort_.ep().CreateProfilingEvent,
                                     OrtProfilingEventCategory_KERNEL, kNoId, kNoId,
                                     std::string(time.kernel).c_str(), start, end - start,
                                     keys.data(), values.data(), keys.size()),
        ort_.ep().ReleaseProfilingEvent);
    const OrtProfilingEvent* added = event.get();
    ort_.check(ort_.ep().ProfilingEventsContainer_AddEvents(container, &added, 1));
  }
}

}  // namespace

OrtEpProfilerImpl* make_profiler(const Runtime& ort) { return new Profiler(ort); }

DispatchTimes* claim_profiled_times() {
  ThreadEvents& events = thread_events();
  return std::exchange(events.just_started, false) ? &events.times : nullptr;
}

}  // namespace vulkite::provider
