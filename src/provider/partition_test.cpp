#include "provider/partition.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace vulkite::provider {
namespace {

using Partitions = std::vector<std::vector<size_t>>;
using Nodes = std::vector<PartitionNode>;

Nodes random_graph(unsigned seed, size_t max_nodes) {
  std::mt19937 random(seed);
  Nodes nodes(1 + (random() % max_nodes));
  for (size_t index = 0; index < nodes.size(); ++index) {
    nodes[index].accepted = random() % 5 < 3;
    for (size_t edges = index == 0 ? 0 : random() % 4; edges > 0; --edges) {
      nodes[index].producers.push_back(index - 1 - (random() % std::min<size_t>(index, 5)));
    }
  }
  return nodes;
}

// Fuses each partition, then peels off the nodes that nothing feeds.
bool fuses_without_cycle(const Nodes& nodes, const Partitions& partitions) {
  std::vector<size_t> fused(nodes.size());
  std::ranges::iota(fused, 0);
  for (const auto& partition : partitions) {
    for (const size_t member : partition) fused[member] = partition.front();
  }
  std::vector<bool> left(nodes.size(), true);
  for (size_t round = 0; round < nodes.size(); ++round) {
    std::vector<bool> fed(nodes.size(), false);
    for (size_t index = 0; index < nodes.size(); ++index) {
      for (const size_t producer : nodes[index].producers) {
        if (fused[producer] != fused[index] && left[fused[producer]]) fed[fused[index]] = true;
      }
    }
    left = fed;
  }
  return !std::ranges::contains(left, true);
}

std::vector<size_t> accepted_nodes(const Nodes& nodes) {
  std::vector<size_t> accepted;
  for (size_t index = 0; index < nodes.size(); ++index) {
    if (nodes[index].accepted) accepted.push_back(index);
  }
  return accepted;
}

// Tries every way to deal the accepted nodes into `count` partitions.
bool can_fuse_into(const Nodes& nodes, size_t count) {
  const std::vector<size_t> accepted = accepted_nodes(nodes);
  for (size_t deal = 0;; ++deal) {
    Partitions partitions(count);
    size_t digits = deal;
    for (const size_t node : accepted) {
      partitions[digits % count].push_back(node);
      digits /= count;
    }
    if (fuses_without_cycle(nodes, partitions)) return true;
    if (digits > 0 || count == 1) return false;
  }
}

TEST(Partition, NoAcceptedNodeGivesNone) {
  EXPECT_EQ(form_partitions({}), Partitions{});
  EXPECT_EQ(form_partitions(Nodes{{false, {}}, {false, {0}}}), Partitions{});
}

TEST(Partition, ResidualAroundDeclinedNodeIsSplit) {
  const Nodes nodes{{true, {}}, {false, {0}}, {true, {0, 1}}};
  EXPECT_EQ(form_partitions(nodes), (Partitions{{0}, {2}}));
}

TEST(Partition, DeclinedSideBranchesSplitNothing) {
  const Nodes nodes{{true, {}}, {false, {}}, {false, {0}}, {true, {0, 1}}};
  EXPECT_EQ(form_partitions(nodes), (Partitions{{0, 3}}));
}

TEST(Partition, EachAcceptedNodeIsPlacedOnceWithoutCycles) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    const Nodes nodes = random_graph(seed, 40);
    const Partitions partitions = form_partitions(nodes);
    std::vector<size_t> placed;
    for (const auto& partition : partitions) {
      ASSERT_FALSE(partition.empty()) << "seed " << seed;
      placed.insert(placed.end(), partition.begin(), partition.end());
    }
    std::ranges::sort(placed);
    ASSERT_EQ(placed, accepted_nodes(nodes)) << "seed " << seed;
    ASSERT_TRUE(fuses_without_cycle(nodes, partitions)) << "seed " << seed;
  }
}

TEST(Partition, NoGroupingHasFewer) {
  size_t graphs_with_three = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    const Nodes nodes = random_graph(seed, 11);
    const size_t count = form_partitions(nodes).size();
    if (count < 2) continue;
    ASSERT_FALSE(can_fuse_into(nodes, count - 1)) << "seed " << seed;
    graphs_with_three += count >= 3 ? 1 : 0;
  }
  EXPECT_GT(graphs_with_three, 10U);
}

}  // namespace
}  // namespace vulkite::provider
