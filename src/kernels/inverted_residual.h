#pragma once

#include "kernels/conv.h"

namespace vulkite {

// A convolution without groups, a depthwise one, and perhaps a 1x1 one. Their packed weights
// follow one another in one storage, and only the last of three may have a tensor operand.
struct BlockJob {
  ConvJob expand;
  ConvJob filter;
  std::optional<ConvJob> project;

  // The stage whose result a dispatch writes.
  const ConvJob& last(bool projects) const { return projects && project ? *project : filter; }
};

// Whether inverted_residual.comp can take this as its depthwise stage.
bool can_filter_in_block(const ConvShape& shape);

// Runs the block in one, two or three dispatches, whichever is estimated fastest.
void add_block(Program& program, const BlockJob& job, const Tensor& input, const Tensor& output);

}  // namespace vulkite
