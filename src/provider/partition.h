#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace vulkite::provider {

struct PartitionNode {
  bool accepted = false;
  std::vector<std::size_t> producers;  // the earlier nodes whose outputs this one reads
};

// Groups the accepted nodes so that fusing each group into one node leaves no cycle. The groups are
// as few as can be, and need not be connected. Takes linear time.
std::vector<std::vector<std::size_t>> form_partitions(std::span<const PartitionNode> nodes);

}  // namespace vulkite::provider
