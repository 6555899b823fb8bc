#pragma once

#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "host/device_work.h"

namespace vulkite::host {

// How a submitted run ends. First it is issued: the host has done its part, and whatever the device
// is given from then on comes after it. Then the device finishes it. Thread-safe.
class Outcome {
 public:
  using List = std::vector<std::shared_ptr<Outcome>>;

  // Called once, with any error that is known by then. The run also fails if a producer does.
  void issue(DeviceWork::List rest, List producers, std::exception_ptr error) noexcept;

  bool is_issued() const;
  void wait_until_issued() const;
  // Waits likewise, and throws the run's error if it is known by then.
  void require_issued() const;

  // False if the deadline comes before the run is done. Throws its error.
  bool wait(Deadline deadline);

 private:
  bool wait_until_issued(std::unique_lock<std::mutex>& lock, Deadline deadline) const;
  void finish(std::exception_ptr error);

  mutable std::mutex mutex_;
  mutable std::condition_variable on_issue_;
  bool issued_ = false;
  bool done_ = false;
  std::exception_ptr error_;
  // Both until it is done, so that neither a device nor a long chain of runs is kept.
  DeviceWork::List rest_;
  List producers_;
};

}  // namespace vulkite::host
