#include "graph/dim.h"

#include <gtest/gtest.h>

#include <random>

#include "base/error.h"

namespace vulkite {
namespace {

// A size that windows and padding have made of a symbol, beside what it comes to for each value.
struct Derived {
  Dim symbolic = Dim::symbol(0);
  std::vector<Dim> numbers;
};

Derived derive(std::mt19937& random) {
  Derived derived;
  for (int64_t value = 0; value < 64; ++value) derived.numbers.emplace_back(value);
  for (size_t steps = 1 + random() % 3; steps > 0; --steps) {
    const auto amount = static_cast<int64_t>(random() % 7) - 3;
    const auto divisor = static_cast<int64_t>(random() % 3) + 1;
    derived.symbolic = (derived.symbolic + amount).floor_div(divisor);
    for (Dim& number : derived.numbers) number = (number + amount).floor_div(divisor);
  }
  return derived;
}

TEST(Dim, SizesProvedEqualAreEqualForEveryValue) {
  size_t proofs = 0;
  for (unsigned seed = 0; seed < 10000; ++seed) {
    std::mt19937 random(seed);
    const Derived a = derive(random);
    const Derived b = derive(random);
    ASSERT_FALSE(a.symbolic.differs(b.symbolic)) << "seed " << seed;
    if (!a.symbolic.equals(b.symbolic)) continue;
    ASSERT_TRUE(equal_shapes(a.numbers, b.numbers)) << "seed " << seed;
    ++proofs;
  }
  EXPECT_GT(proofs, 50U);
}

TEST(Dim, BranchesOfAStridedResidualBlockHaveOneSize) {
  const auto window = [](Dim size, int64_t kernel, int64_t stride) {
    return (size + (kernel / 2 * 2 - kernel)).floor_div(stride) + 1;
  };
  const Dim size = Dim::symbol(0);
  EXPECT_TRUE(window(window(size, 3, 2), 3, 1).equals(window(size, 1, 2)));
  EXPECT_FALSE(window(size, 1, 2).equals(window(Dim::symbol(1), 1, 2)));
}

TEST(Dim, DivisionRoundsDown) {
  EXPECT_EQ(Dim(7).floor_div(2).number(), 3);
  EXPECT_EQ(Dim(-1).floor_div(2).number(), -1);
  EXPECT_EQ(Dim(-4).floor_div(2).number(), -2);
}

TEST(Dim, ProductOfASymbolIsKnownOnlyWithZeroOrOne) {
  const Dim size = Dim::symbol(0);
  EXPECT_TRUE((size * 1).equals(size));
  EXPECT_TRUE((size * 0).equals(0));
  EXPECT_TRUE((size * 2).is_unknown());
  EXPECT_FALSE((size * 2).equals(size * 2));
}

TEST(Dim, OverflowIsAnErrorOrUnknown) {
  constexpr int64_t kHuge = int64_t{1} << 40U;
  EXPECT_THROW(Dim(kHuge) * kHuge, Error);
  EXPECT_THROW(Dim(1) + INT64_MAX, Error);
  EXPECT_TRUE((Dim::symbol(0).floor_div(kHuge) + kHuge).is_unknown());
}

TEST(Shape, BroadcastsAsNumpyDoes) {
  EXPECT_EQ(describe(broadcast_shapes({2, 1, 0}, {3, 1})), "[2, 3, 0]");
  EXPECT_THROW(broadcast_shapes({2, 3}, {2}), Error);
}

TEST(Shape, BroadcastAllowsForASymbolBeingOne) {
  const Dim size = Dim::symbol(0);
  EXPECT_TRUE(equal_shapes(broadcast_shapes({size, size, size}, {1, size, 5}), {size, size, 5}));
  EXPECT_TRUE(broadcast_shapes({size}, {Dim::symbol(1)})[0].is_unknown());
}

TEST(Shape, AxesCountFromEitherEnd) {
  EXPECT_EQ(resolve_axis(-3, 3), 0U);
  EXPECT_EQ(resolve_axis(2, 3), 2U);
  EXPECT_THROW(resolve_axis(3, 3), Error);
  EXPECT_THROW(resolve_axis(-4, 3), Error);
}

}  // namespace
}  // namespace vulkite
