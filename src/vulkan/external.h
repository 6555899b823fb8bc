#pragma once
// Memory and semaphores that an app shares from its own device. Its handles stay its own.

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>

#include "vulkan/device.h"

namespace vulkite {

struct ExternalMemory {
  ExternalHandle handle;                // an opaque one is of an allocation that is not dedicated
  uint64_t size_bytes = 0;              // of that whole allocation, heap or resource
  std::optional<uint32_t> memory_type;  // otherwise, the first that is local to the device
};

// A timeline semaphore. Thread-safe.
class ExternalSemaphore {
 public:
  ExternalSemaphore(std::shared_ptr<Device> device, const ExternalHandle& handle);
  ~ExternalSemaphore();
  ExternalSemaphore(const ExternalSemaphore&) = delete;
  ExternalSemaphore& operator=(const ExternalSemaphore&) = delete;

  const std::shared_ptr<Device>& device() const { return device_; }

  // Blocks the thread until the semaphore reaches `value`. False if the deadline comes first.
  bool wait(uint64_t value, Deadline deadline) const;
  // All work that the device is given later waits until the semaphore reaches `value`.
  void hold_until(uint64_t value) const;
  // The semaphore reaches `value` when the work that the device has now is done. Throws unless
  // that is more than it has reached or been promised.
  Ticket signal(uint64_t value) const;

 private:
  std::shared_ptr<Device> device_;
  std::shared_ptr<void> semaphore_;
  mutable std::mutex signal_mutex_;
  mutable uint64_t promised_ = 0;
};

}  // namespace vulkite
