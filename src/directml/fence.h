#pragma once

#include <cstdint>
#include <list>
#include <mutex>
#include <utility>

#include "base/deadline.h"
#include "directml/com.h"

namespace vulkite::directml {

// A D3D12 fence that any number of threads can wait for, each with its own deadline.
class Fence {
 public:
  explicit Fence(ComPtr<ID3D12Fence> fence) : fence_(std::move(fence)) {}

  ID3D12Fence* get() const { return fence_.Get(); }

  // The fences of a removed device have reached every value.
  bool has_reached(uint64_t value) const { return fence_->GetCompletedValue() >= value; }

  // False if the deadline comes first.
  bool wait(uint64_t value, Deadline deadline) const;

 private:
  // D3D12 cannot withdraw a request to set an event. So events are kept and used again, a wake-up
  // proves nothing, and polling for one value asks only once.
  struct Alarm {
    OwnedHandle event;
    uint64_t value = 0;
  };

  bool sleep(Alarm& alarm, uint64_t value, Deadline deadline) const;

  mutable std::mutex mutex_;
  mutable std::list<Alarm> idle_alarms_;
  ComPtr<ID3D12Fence> fence_;  // released before the events close
};

}  // namespace vulkite::directml
