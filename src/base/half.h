#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace vulkite {

inline float half_to_float(std::uint16_t half) {
  const std::uint32_t sign = (half & 0x8000U) << 16U;
  const std::uint32_t magnitude = (half & 0x7FFFU) << 13U;
  if ((half & 0x7C00U) == 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | magnitude);
  if ((half & 0x7C00U) != 0) return std::bit_cast<float>(sign | (magnitude + (112U << 23U)));
  // Subnormal halves are normal floats, so this holds in a process that flushes subnormals.
  const float small = static_cast<float>(half & 0x3FFU) * 0x1p-24F;
  return sign != 0 ? -small : small;
}

// Rounds to the nearest, ties to even; 65520 and above become infinity.
inline std::uint16_t float_to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const float magnitude = std::abs(value);
  std::uint32_t half = 0x7C00U;
  if (std::isnan(value)) {
    half = 0x7E00U;
  } else if (magnitude < 0x1p-14F) {
    // Adding 0.5 leaves the units of 2^-24 in the low bits, rounded by the addition itself.
    half = std::bit_cast<std::uint32_t>(magnitude + 0.5F) & 0x7FFU;
  } else if (magnitude < 65536.0F) {
    const std::uint32_t rebased = (bits & 0x7FFFFFFFU) - (112U << 23U);
    half = (rebased + 0xFFFU + ((rebased >> 13U) & 1U)) >> 13U;
  }
  return static_cast<std::uint16_t>(half | ((bits >> 16U) & 0x8000U));
}

}  // namespace vulkite
