#pragma once

#include "kernels/array/array.h"

namespace vulkite {

// A table of codes, each `bits` wide and packed into bytes, with a scale for each block of them.
struct BlockTable {
  Sizes shape;  // in codes
  size_t block_axis = 0;
  int64_t block = 0;
  int64_t bits = 0;
  bool is_signed = false;
  int64_t usual_zero = 0;   // where there are no zero points
  int64_t zero_blocks = 0;  // the size of the zero points along the block axis, in codes
  Array codes;
  Array scales;
  std::optional<Array> zero_points;
};

// As take(), and then dequantised. An index out of range gives zeros.
Array gather_blocks(const BlockTable& table, size_t axis, const Array& indices);

}  // namespace vulkite
