#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/array.h"

namespace vulkite::cli {

// UTF-8, one label a line. Blank lines and the space round a label do not count.
std::vector<std::string> read_labels(const std::filesystem::path& path);

// The length of the last axis that is not 1, or 0 if the array cannot hold scores.
size_t class_count(const Array& scores);

struct RankedClass {
  size_t index;
  double probability;
};

// The `top` likeliest classes of each row. Rows go through softmax unless all are distributions.
std::vector<std::vector<RankedClass>> rank_classes(const Array& scores, size_t top);

}  // namespace vulkite::cli
