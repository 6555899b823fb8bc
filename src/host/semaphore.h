#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "host/device_work.h"
#include "host/devices.h"

namespace vulkite::host {

// An app's own counter on a device: a timeline semaphore or a D3D12 fence. Thread-safe.
class Semaphore {
 public:
  explicit Semaphore(ListedDevice device) : device_(std::move(device)) {}
  virtual ~Semaphore() = default;

  const ListedDevice& device() const { return device_; }

  // Blocks the thread until it reaches `value`. False if the deadline comes first.
  virtual bool wait(uint64_t value, Deadline deadline) const = 0;
  // All work that the device is given later waits until it reaches `value`.
  virtual void hold_until(uint64_t value) const = 0;
  // It reaches `value` when the work that the device has now is done.
  virtual std::shared_ptr<DeviceWork> signal(uint64_t value) const = 0;

 private:
  ListedDevice device_;
};

}  // namespace vulkite::host
