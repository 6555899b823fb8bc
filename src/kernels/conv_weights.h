#pragma once

#include <vector>

#include "graph/constant.h"
#include "kernels/conv.h"

namespace vulkite {

// A convolution's weights as the model has them, with what rewrites have folded in.
struct ConvWeights {
  Constant values;           // [output channel][input channel of the group][tap]
  bool transposed = false;   // [input channel][output channel] instead, as in a MatMul
  std::vector<float> scale;  // these two have an entry for each output channel
  std::vector<float> bias;
};

// Lays the weights out as epilogue.glsl and the convolution's kernel expect. The size is a multiple
// of kTensorAlignmentBytes.
std::vector<std::byte> pack_conv_weights(const ConvShape& shape, const ConvWeights& weights,
                                         const Abilities& abilities);

}  // namespace vulkite
