#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <thread>

#include "host/runner.h"
#include "host/semaphore.h"
#include "host/turns.h"

namespace vulkite::host {

struct SemaphoreValue {
  std::shared_ptr<const Semaphore> semaphore;  // may be null
  uint64_t value = 0;
};

struct RunRequest {
  Inputs inputs;
  Outputs outputs;  // a null one is made on the session's device
  SemaphoreValue wait;
  SemaphoreValue signal;
};

// What the submitter of a run holds.
struct Fence {
  std::shared_ptr<Tensor> output(size_t index) const;

  std::shared_ptr<Outcome> outcome = std::make_shared<Outcome>();
  Outputs given;
  Outputs all;  // set when the run is issued
};

// Issues a session's submitted runs in order, on a thread that starts with the first. That thread
// does the waiting: for semaphores, for other sessions' runs, and for the nodes on the CPU.
class RunQueue {
 public:
  explicit RunQueue(std::shared_ptr<const Runner> runner) : runner_(std::move(runner)) {}
  // Finishes all runs, up to one whose semaphore has not been reached. The rest fail.
  ~RunQueue();
  RunQueue(const RunQueue&) = delete;
  RunQueue& operator=(const RunQueue&) = delete;

  // Thread-safe.
  std::shared_ptr<Fence> submit(RunRequest request);

 private:
  struct Job {
    RunRequest request;
    std::shared_ptr<Fence> fence;
    Predecessors before;
  };

  void work() noexcept;
  std::optional<Job> next_job();
  void issue(Job& job) noexcept;
  void start(Job& job, DeviceWork::List& rest);
  void wait_for(const SemaphoreValue& wanted);

  std::shared_ptr<const Runner> runner_;
  std::mutex mutex_;
  std::condition_variable on_change_;
  std::deque<Job> jobs_;
  std::atomic<bool> closing_ = false;
  // These two belong to the thread.
  std::deque<std::shared_ptr<Outcome>> in_flight_;
  bool has_given_up_ = false;
  std::thread thread_;
};

}  // namespace vulkite::host
