#include "host/run_queue.h"

#include <utility>

#include "base/error.h"

namespace vulkite::host {
namespace {

// Enough to keep a device busy. Each run in flight needs its own recording of the plan.
constexpr size_t kMaxRunsInFlight = 8;
// How soon a run that waits for a semaphore notices that its session is closing, and an idle
// session that its runs are done, which frees what they held.
constexpr std::chrono::milliseconds kWaitStep{20};

// False if the deadline comes first.
bool settle(Outcome& outcome, Deadline deadline) noexcept {
  try {
    return outcome.wait(deadline);
  } catch (...) {
    return true;  // the outcome keeps its error
  }
}

}  // namespace

std::shared_ptr<Tensor> Fence::output(size_t index) const {
  if (index >= given.size()) {
    fail(ErrorCode::kInvalidArgument, "index is {}; the model has {} outputs", index, given.size());
  }
  if (given[index]) return given[index];
  outcome->require_issued();
  return all[index];
}

RunQueue::~RunQueue() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  on_change_.notify_one();
  if (thread_.joinable()) thread_.join();
}

std::shared_ptr<Fence> RunQueue::submit(RunRequest request) {
  auto fence = std::make_shared<Fence>();
  fence->given = request.outputs;
  // Held while booking too, so that the jobs are in the order of their turns.
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { work(); });
  Job& job = jobs_.emplace_back(std::move(request), fence);
  on_change_.notify_one();
  job.before = book_turn(job.request.inputs, job.request.outputs, fence->outcome);
  return fence;
}

std::optional<RunQueue::Job> RunQueue::next_job() {
  std::unique_lock lock(mutex_);
  const auto has_news = [this] { return closing_ || !jobs_.empty(); };
  while (!in_flight_.empty() && !on_change_.wait_for(lock, kWaitStep, has_news)) {
    lock.unlock();
    while (!in_flight_.empty() && settle(*in_flight_.front(), kAtOnce)) in_flight_.pop_front();
    lock.lock();
  }
  on_change_.wait(lock, has_news);
  if (jobs_.empty()) return {};
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void RunQueue::work() noexcept {
  while (auto job = next_job()) {
    if (in_flight_.size() == kMaxRunsInFlight) {
      settle(*in_flight_.front(), kNever);
      in_flight_.pop_front();
    }
    issue(*job);
    in_flight_.push_back(job->fence->outcome);
  }
  for (const auto& outcome : in_flight_) settle(*outcome, kNever);
}

void RunQueue::issue(Job& job) noexcept {
  DeviceWork::List rest;
  std::exception_ptr error;
  try {
    start(job, rest);
  } catch (...) {
    error = std::current_exception();
  }
  try {
    // Also after a failure, or the app's device would wait for ever. But never past a value that
    // the app has yet to signal.
    if (const auto& [semaphore, value] = job.request.signal; semaphore && !has_given_up_) {
      rest.push_back(semaphore->signal(value));
    }
  } catch (...) {
    if (!error) error = std::current_exception();
  }
  job.fence->outcome->issue(std::move(rest), std::move(job.before.producers), error);
}

void RunQueue::start(Job& job, DeviceWork::List& rest) {
  job.before.wait_until_issued();
  wait_for(job.request.wait);
  for (const auto& producer : job.before.producers) producer->require_issued();
  const Outputs& given = job.request.outputs;
  Outputs all = runner_->start(job.request.inputs, given, rest);
  for (size_t index = 0; index < all.size(); ++index) {
    if (!given[index]) book_turn({}, {all[index]}, job.fence->outcome);
  }
  job.fence->all = std::move(all);
}

// A wait on the device would hold up every session there, and so the very work that the app may
// need before it can signal.
void RunQueue::wait_for(const SemaphoreValue& wanted) {
  const auto& [semaphore, value] = wanted;
  while (semaphore && !has_given_up_ && !semaphore->wait(value, Clock::now() + kWaitStep)) {
    has_given_up_ = closing_;
  }
  if (has_given_up_) {
    fail(ErrorCode::kInvalidArgument, "the session was released while it waited for a semaphore");
  }
  if (semaphore) semaphore->hold_until(value);  // no delay now, but the app's writes become visible
}

}  // namespace vulkite::host
