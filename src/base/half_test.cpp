#include "base/half.h"

#include <gtest/gtest.h>

#include <limits>

namespace vulkite {
namespace {

constexpr uint16_t kInfinity = 0x7C00;
constexpr uint16_t kSign = 0x8000;

// The definition in IEEE 754, for a finite half with no sign.
float by_definition(int half) {
  const int exponent = half / 1024;
  const int significand = half % 1024 + (exponent > 0 ? 1024 : 0);
  return std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - 25);
}

TEST(Half, EveryFiniteValueIsExactBothWays) {
  for (uint16_t half = 0; half < kInfinity; ++half) {
    const float value = by_definition(half);
    ASSERT_EQ(half_to_float(half), value) << half;
    ASSERT_EQ(std::bit_cast<uint32_t>(half_to_float(half + kSign)),
              std::bit_cast<uint32_t>(-value));
    ASSERT_EQ(float_to_half(value), half);
    ASSERT_EQ(float_to_half(-value), half + kSign);
  }
}

// Above the largest half the next is 65536, which is written as infinity.
TEST(Half, RoundsToTheNearestWithTiesToEven) {
  for (uint16_t below = 0; below < kInfinity; ++below) {
    const float tie = (by_definition(below) + by_definition(below + 1)) / 2;
    ASSERT_EQ(float_to_half(std::nextafter(tie, 0.0F)), below);
    ASSERT_EQ(float_to_half(tie), below + below % 2);
    ASSERT_EQ(float_to_half(std::nextafter(tie, 2 * tie)), below + 1);
  }
}

TEST(Half, KeepsInfinityAndNan) {
  using Limits = std::numeric_limits<float>;
  EXPECT_EQ(half_to_float(kInfinity + kSign), -Limits::infinity());
  EXPECT_EQ(float_to_half(Limits::infinity()), kInfinity);
  EXPECT_EQ(float_to_half(Limits::lowest()), kInfinity + kSign);
  EXPECT_TRUE(std::isnan(half_to_float(kInfinity + 1)));
  // Cutting this NaN's low bits would leave infinity.
  EXPECT_TRUE(std::isnan(half_to_float(float_to_half(std::bit_cast<float>(0x7F800001U)))));
}

}  // namespace
}  // namespace vulkite
