#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/element_type.h"
#include "vulkite/vulkite.hpp"

namespace vulkite::cli {

// A dense row-major tensor in the command's own memory.
struct Array {
  ElementType type = ElementType::kUndefined;
  Shape shape;
  std::string bytes;

  static Array zeros(ElementType type, const Shape& shape);

  size_t element_count() const { return bytes.size() / element_bytes(type); }

  // get() takes every type. set() takes the floats, and rounds to the nearest.
  double get(size_t index) const;
  void set(size_t index, double value);
};

Array to_array(const Tensor& tensor);
std::vector<Array> to_arrays(std::span<const Tensor> tensors);

// Where a tensor is made: in the memory of `device`, or of the host where that device reaches it.
struct Memory {
  Device device;
  bool pinned = false;
};

std::vector<Tensor> to_tensors(std::span<const Array> arrays, const Memory& memory = {});

// Throws if a size is negative, or the total is past the command's limit.
size_t array_bytes(ElementType type, std::span<const int64_t> shape);

inline bool is_real(ElementType type) { return is_float(type) || type == ElementType::kFloat64; }

}  // namespace vulkite::cli
