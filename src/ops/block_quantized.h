#pragma once

#include "graph/onnx.h"
#include "kernels/chain.h"

namespace vulkite {

// The inputs of MatMulNBits. Projection, which rewrites make of it, has the last two as well. Its
// attribute "gate" is a key of gate_chain(), and "epsilon" goes with the gain.
struct ProjectionInput {
  static constexpr size_t kCodes = 1;
  static constexpr size_t kScales = 2;
  static constexpr size_t kZeroPoints = 3;
  static constexpr size_t kGroups = 4;
  static constexpr size_t kBias = 5;
  static constexpr size_t kGain = 6;
  static constexpr size_t kResidual = 7;
  static constexpr size_t kCount = 8;
};

// Of the operator "Swish" or "Gelu", with this node's attributes.
Chain gate_chain(std::string_view op_type, const OnnxNode& node);

}  // namespace vulkite
