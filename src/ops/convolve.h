#pragma once
// Convolutions that conv.h has no primitive for: with weights that a run supplies, with any number
// of axes, of integers, or transposed. Each is a matrix product.

#include "ops/call.h"
#include "ops/sliding.h"

namespace vulkite {

// The weights are the input at this index.
template <size_t kWeights>
void check_conv(const OnnxNode& node) {
  const Sizes weights = node.inputs[kWeights].shape.value_or(Sizes{});
  const Sizes kernel = weights.size() > 2 ? spliced(weights, 0, 2, {}) : Sizes{};
  check_same_padding(node, node.attribute("kernel_shape", kernel));
}

Sizes kernel_of(const OnnxNode& node, const Sizes& weights);
// Splits an axis of channels into groups and the channels of each.
Array split_groups(const Array& x, int64_t axis, int64_t groups);

// With the attributes of `node`, and no bias.
Array convolve(const OnnxNode& node, const Array& x, const Array& weights);
// Adds the input at `index`, one entry a channel, if the node has it.
Array add_bias(const Call& call, size_t index, const Array& y);

Arrays conv(const Call& call);
Arrays conv_transpose(const Call& call);
Arrays columns_to_image(const Call& call);
Arrays causal_conv(const Call& call);

}  // namespace vulkite
