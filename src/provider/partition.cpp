#include "provider/partition.h"

#include <algorithm>

namespace vulkite::provider {

// A node's stage is the most times that a path to it steps from an accepted node to a declined one.
// Stages never fall along an edge and rise on each such step, so no path leaves a stage's accepted
// nodes and comes back. A path to stage k holds k + 1 accepted nodes with declined ones between
// them, so no grouping does with fewer.
std::vector<std::vector<std::size_t>> form_partitions(std::span<const PartitionNode> nodes) {
  std::vector<std::vector<std::size_t>> partitions;
  std::vector<std::size_t> stages(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const PartitionNode& node = nodes[index];
    std::size_t& stage = stages[index];
    for (const std::size_t producer : node.producers) {
      const bool leaves_engine = nodes[producer].accepted && !node.accepted;
      stage = std::max(stage, stages[producer] + (leaves_engine ? 1 : 0));
    }
    if (!node.accepted) continue;
    if (stage == partitions.size()) partitions.emplace_back();
    partitions[stage].push_back(index);
  }
  return partitions;
}

}  // namespace vulkite::provider
