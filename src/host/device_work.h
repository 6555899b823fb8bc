#pragma once

#include <memory>
#include <vector>

#include "base/deadline.h"

namespace vulkite::host {

// Work that a device has been given.
class DeviceWork {
 public:
  using List = std::vector<std::shared_ptr<DeviceWork>>;

  virtual ~DeviceWork() = default;

  // False if the deadline comes first. Any thread may call it, also during finish().
  virtual bool wait(Deadline deadline) const = 0;

  // Called once, after the wait. Throws what the work found wrong with its inputs.
  virtual void finish() {}
};

}  // namespace vulkite::host
