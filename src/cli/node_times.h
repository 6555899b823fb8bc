#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vulkite::cli {

// A dispatch, or a node that ONNX Runtime runs itself. Both numbers are means over the runs.
struct NodeTime {
  std::string nodes;
  std::string kernel;  // or the operator
  std::string place;   // "device", "cpu", or "copy" between the two
  double calls = 0;
  double milliseconds = 0;
};

// The slowest first, from the trace's runs after the first `warm_up_runs`.
std::vector<NodeTime> read_node_times(const std::filesystem::path& trace, size_t warm_up_runs);

}  // namespace vulkite::cli
