#pragma once

#include <span>

#include "kernels/chain.h"
#include "kernels/program.h"

namespace vulkite {

// A tensor as an elementwise kernel reads it.
struct StridedTensor {
  Tensor tensor;
  std::vector<int64_t> strides;  // in elements, by axis of the output's shape
};

// Broadcasts as NumPy does, to `rank` axes.
StridedTensor broadcast(const Tensor& tensor, size_t rank);

// output = chain(inputs[0]), with up to two more inputs as its tensor operands.
void add_elementwise(Program& program, const Chain& chain, std::span<const StridedTensor> inputs,
                     const Tensor& output);

// Between tensors of one shape, in any layouts and types.
void add_copy(Program& program, const Tensor& input, const Tensor& output);

}  // namespace vulkite
