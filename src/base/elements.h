#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/element_type.h"

namespace vulkite {

// A tensor's elements as the host computes with them: integers extended to 64 bits, and floats as
// the bits of an fp32.
using Elements = std::vector<int64_t>;

inline int64_t from_real(float value) { return std::bit_cast<uint32_t>(value); }
inline float to_real(int64_t element) {
  return std::bit_cast<float>(static_cast<uint32_t>(element));
}

Elements unpack_elements(ElementType type, std::span<const std::byte> bytes);

// Rounds floats, and cuts integers, to the type.
std::vector<std::byte> pack_elements(ElementType type, std::span<const int64_t> elements);

}  // namespace vulkite
