#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace vulkite {

// Calls `job` with each index below `count`, on as many threads as there are jobs or cores.
template <class Job>
void run_in_parallel(size_t count, const Job& job) {
  static const size_t cores = std::thread::hardware_concurrency();
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t index = next++; index < count; index = next++) job(index);
  };
  // These futures join in their destructors, also when a job throws.
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(count, cores)) {
    helpers.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& helper : helpers) helper.get();
}

}  // namespace vulkite
