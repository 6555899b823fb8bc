#pragma once

#include <cstring>
#include <span>
#include <vector>

#include "base/element_type.h"
#include "base/half.h"

namespace vulkite {

// The elements of a constant tensor, borrowed from the model until the weights are packed.
struct Constant {
  ElementType type = ElementType::kFloat32;
  std::span<const std::byte> bytes;

  size_t size() const { return bytes.size() / element_bytes(type); }

  float real(size_t index) const {
    return type == ElementType::kFloat16 ? half_to_float(read<uint16_t>(index))
                                         : read<float>(index);
  }

 private:
  template <class T>
  T read(size_t index) const {
    T value;
    std::memcpy(&value, &bytes[index * sizeof value], sizeof value);
    return value;
  }
};

}  // namespace vulkite
