#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/element_type.h"
#include "graph/layout.h"

namespace vulkite {

// Bytes within one of a program's storages.
struct Region {
  size_t storage = 0;
  uint64_t offset_bytes = 0;  // a multiple of kTensorAlignmentBytes
  uint64_t size_bytes = 0;

  Region part(uint64_t offset, uint64_t size) const {
    return {.storage = storage, .offset_bytes = offset_bytes + offset, .size_bytes = size};
  }
};

// Throws if the product overflows.
int64_t element_count(std::span<const int64_t> shape);

// All 0 for an empty shape, whose other sizes may be too large to multiply.
std::vector<int64_t> row_major_strides(std::span<const int64_t> shape);

struct Tensor {
  ElementType type = ElementType::kFloat32;
  Layout layout = Layout::kRowMajor;
  std::vector<int64_t> shape;
  Region region;

  bool is_half() const { return type == ElementType::kFloat16; }

  // The axes in memory's order, innermost first, and the size of each there.
  std::vector<size_t> memory_axes() const;
  int64_t padded_size(size_t axis) const;
  int64_t padded_elements() const;

  // In elements, by axis of the shape.
  std::vector<int64_t> strides() const;

  // Whether memory holds just the elements, in row-major order.
  bool is_dense() const;
};

}  // namespace vulkite
