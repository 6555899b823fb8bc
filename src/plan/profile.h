#pragma once

#include <filesystem>
#include <string>

#include "graph/dim.h"
#include "plan/schedule.h"

namespace vulkite {

// What one plan is and how long each of its dispatches took.
struct Profile {
  // `microseconds` is in the order of `dispatches`.
  void add_run(const std::vector<double>& microseconds);

  // Appends one line of JSON.
  void append_to(const std::filesystem::path& path) const;

  std::vector<std::vector<int64_t>> input_shapes;
  std::vector<Dispatch> dispatches;  // in the order that they run
  uint64_t weights_bytes = 0;
  uint64_t arena_bytes = 0;
  uint64_t peak_live_bytes = 0;
  uint64_t device_bytes = 0;
  size_t pipelines_compiled = 0;
  size_t barriers = 0;
  size_t runs = 0;
  std::vector<std::vector<double>> recent_runs;
};

}  // namespace vulkite
