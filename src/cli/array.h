#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/element_type.h"

namespace vulkite::cli {

using Shape = std::vector<int64_t>;

// A dense row-major tensor in the command's own memory.
struct Array {
  ElementType type = ElementType::kUndefined;
  Shape shape;
  std::string bytes;

  static Array zeros(ElementType type, const Shape& shape);

  size_t element_count() const { return bytes.size() / element_bytes(type); }

  // Both take float16, float32, float64 and uint8. set() rounds to the nearest.
  double get(size_t index) const;
  void set(size_t index, double value);
};

// Throws if a size is negative, or the total is past the command's limit.
size_t array_bytes(ElementType type, std::span<const int64_t> shape);

inline bool is_real(ElementType type) { return is_float(type) || type == ElementType::kFloat64; }

}  // namespace vulkite::cli
