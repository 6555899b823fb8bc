#pragma once

#include "kernels/program.h"

namespace vulkite {

// A tensor's memory seen as [outer, rows, inner], of which the rows are reduced.
struct ReducedView {
  int64_t outer = 1;
  int64_t rows = 1;
  int64_t inner = 1;
};

enum class Reduction : uint8_t { kMean, kMax, kSum };

void add_reduce(Program& program, Reduction reduction, ReducedView view, const Tensor& input,
                const Tensor& output);

// Normalises along the rows. Both tensors are dense.
void add_softmax(Program& program, ReducedView view, const Tensor& input, const Tensor& output);

}  // namespace vulkite
