#include "host/outcome.h"

#include <algorithm>
#include <utility>

namespace vulkite::host {

void Outcome::issue(DeviceWork::List rest, List producers, std::exception_ptr error) noexcept {
  const std::scoped_lock lock(mutex_);
  rest_ = std::move(rest);
  error_ = std::move(error);
  if (!error_) producers_ = std::move(producers);
  issued_ = true;
  on_issue_.notify_all();
}

bool Outcome::is_issued() const {
  const std::scoped_lock lock(mutex_);
  return issued_;
}

bool Outcome::wait_until_issued(std::unique_lock<std::mutex>& lock, Deadline deadline) const {
  const auto is_issued = [this] { return issued_; };
  // The library may convert a deadline to another clock, where the greatest one overflows.
  if (deadline != kNever) return on_issue_.wait_until(lock, deadline, is_issued);
  on_issue_.wait(lock, is_issued);
  return true;
}

void Outcome::wait_until_issued() const {
  std::unique_lock lock(mutex_);
  wait_until_issued(lock, kNever);
}

void Outcome::require_issued() const {
  std::unique_lock lock(mutex_);
  wait_until_issued(lock, kNever);
  if (error_) std::rethrow_exception(error_);
}

bool Outcome::wait(Deadline deadline) {
  std::unique_lock lock(mutex_);
  if (!wait_until_issued(lock, deadline)) return false;
  if (!done_) {
    const DeviceWork::List rest = rest_;
    const List producers = producers_;
    lock.unlock();  // so that other threads can poll
    std::exception_ptr error;
    try {
      const auto is_done = [&](const auto& part) { return part->wait(deadline); };
      if (!std::ranges::all_of(rest, is_done) || !std::ranges::all_of(producers, is_done))
        return false;
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (!done_) finish(error);
  }
  if (error_) std::rethrow_exception(error_);
  return true;
}

// A producer's error comes first: the run's own may be only its effect.
void Outcome::finish(std::exception_ptr error) {
  if (!error_) error_ = std::move(error);
  try {
    for (const auto& work : rest_) work->finish();
  } catch (...) {
    if (!error_) error_ = std::current_exception();
  }
  rest_.clear();
  producers_.clear();
  done_ = true;
}

}  // namespace vulkite::host
