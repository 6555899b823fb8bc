#pragma once

#include "kernels/array/array.h"

namespace vulkite {

struct LayerNorm {
  size_t first_axis = 0;  // it spans this axis and those after it
  float epsilon = 0;
  bool centres = true;        // otherwise it is an RMS norm
  std::optional<Array> skip;  // has x's shape, and is added to it first, in fp32
  Array gain;
  std::optional<Array> shift;
  bool may_widen = false;  // the gain and shift broadcast with x, and not only to it
  ElementType output_type = ElementType::kFloat32;
};

// In one dispatch. Gives nothing unless a row is a multiple of 4 elements that registers can hold,
// and the gain and shift have a row's shape.
std::optional<Array> fused_layer_norm(const Array& x, const LayerNorm& norm);

}  // namespace vulkite
