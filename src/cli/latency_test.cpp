#include "cli/latency.h"

#include <gtest/gtest.h>

#include <numeric>
#include <ranges>

namespace vulkite::cli {
namespace {

std::vector<double> summary_of(const std::vector<double>& samples) {
  const Latency latency = summarise(samples);
  return {latency.min, latency.median, latency.p90, latency.p99, latency.max};
}

TEST(Latency, TakesTheNearestRank) {
  std::vector<double> samples(100);
  std::ranges::iota(samples | std::views::reverse, 1);
  EXPECT_EQ(summary_of(samples), (std::vector<double>{1, 50, 90, 99, 100}));
  EXPECT_EQ(summary_of({3, 1, 2}), (std::vector<double>{1, 2, 3, 3, 3}));
  EXPECT_EQ(summary_of({7}), (std::vector<double>{7, 7, 7, 7, 7}));
}

TEST(Latency, HasTheMean) { EXPECT_EQ(summarise({9, 1, 2}).mean, 4); }

}  // namespace
}  // namespace vulkite::cli
