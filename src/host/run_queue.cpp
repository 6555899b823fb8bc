#include "host/run_queue.h"

#include <array>
#include <utility>

#include "base/error.h"
#include "provider/queued_run.h"

namespace vulkite::host {
namespace {

// Enough to keep a device busy. Each run in flight needs its own recording of the plan.
constexpr size_t kMaxRunsInFlight = 8;
// How soon a run that waits for a semaphore notices that its session is closing.
constexpr std::chrono::milliseconds kSemaphoreWaitStep{20};

void settle(const std::shared_ptr<Outcome>& outcome) noexcept {
  try {
    if (outcome) outcome->wait(kNever);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the outcome keeps its error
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
  on_change_.wait(lock, [this] { return closing_ || !jobs_.empty(); });
  if (jobs_.empty()) return {};
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void RunQueue::work() noexcept {
  std::array<std::shared_ptr<Outcome>, kMaxRunsInFlight> in_flight;
  for (size_t count = 0; auto job = next_job(); ++count) {
    settle(std::exchange(in_flight.at(count % kMaxRunsInFlight), job->fence->outcome));
    issue(*job);
  }
  for (const auto& outcome : in_flight) settle(outcome);
}

void RunQueue::issue(Job& job) const noexcept {
  PendingRun rest;
  std::exception_ptr error;
  try {
    rest = start(job);
  } catch (...) {
    error = std::current_exception();
  }
  try {
    // Also after a failure, or the app's device would wait for ever.
    if (const auto& [semaphore, value] = job.request.signal; semaphore) semaphore->signal(value);
  } catch (...) {
    if (!error) error = std::current_exception();
  }
  if (error) {
    job.fence->outcome->fail(error);
  } else {
    job.fence->outcome->issue(std::move(rest), std::move(job.before.producers));
  }
}

PendingRun RunQueue::start(Job& job) const {
  job.before.wait_until_issued();
  wait_for(job.request.wait);
  PendingRun rest;
  const provider::QueuedRun scope(rest);
  const Outputs& given = job.request.outputs;
  Outputs all = runner_->run(job.request.inputs, given, Runner::NewOutputs::kOnDevice);
  for (size_t index = 0; index < all.size(); ++index) {
    if (!given[index]) book_turn({}, {all[index]}, job.fence->outcome);
  }
  job.fence->all = std::move(all);
  return rest;
}

// A wait on the device would hold up every session there, and so the very work that the app may
// need before it can signal.
void RunQueue::wait_for(const SemaphoreValue& wanted) const {
  if (!wanted.semaphore) return;
  while (!wanted.semaphore->wait(wanted.value, Clock::now() + kSemaphoreWaitStep)) {
    if (closing_) {
      fail(ErrorCode::kInvalidArgument, "the session was released before its semaphore reached {}",
           wanted.value);
    }
  }
  wanted.semaphore->hold_until(
      wanted.value);  // no delay now, but it makes the app's writes visible
}

}  // namespace vulkite::host
