#pragma once
// Convolutions that conv.h has no primitive for: with weights that a run supplies, with any number
// of axes, of integers, or transposed. Each is a matrix product.

#include "ops/call.h"

namespace vulkite {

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
