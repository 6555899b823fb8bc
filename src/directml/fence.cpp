#include "directml/fence.h"

#include <algorithm>

#include "directml/result.h"

namespace vulkite::directml {

bool Fence::wait(uint64_t value, Deadline deadline) const {
  if (has_reached(value)) return true;
  if (deadline <= Clock::now()) return false;
  std::list<Alarm> taken;
  std::unique_lock lock(mutex_);
  if (idle_alarms_.empty()) idle_alarms_.emplace_front();
  taken.splice(taken.begin(), idle_alarms_, idle_alarms_.begin());
  lock.unlock();
  const bool reached = sleep(taken.front(), value, deadline);
  lock.lock();
  idle_alarms_.splice(idle_alarms_.begin(), taken);
  return reached;
}

bool Fence::sleep(Alarm& alarm, uint64_t value, Deadline deadline) const {
  if (!alarm.event) alarm.event.reset(CreateEventW(nullptr, FALSE, FALSE, nullptr));
  if (!alarm.event) {
    fail(ErrorCode::kOutOfMemory, "cannot make an event: {}", windows_error_text(GetLastError()));
  }
  if (alarm.value != value) {
    require(fence_->SetEventOnCompletion(value, alarm.event.get()), "cannot wait for a fence");
    alarm.value = value;
  }
  while (!has_reached(value)) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (left <= 0) return false;
    WaitForSingleObject(alarm.event.get(), static_cast<DWORD>(std::min<int64_t>(left, INFINITE)));
  }
  alarm.value = 0;  // an app may turn its fence back
  return true;
}

}  // namespace vulkite::directml
