#pragma once

#include "kernels/product.h"

namespace vulkite {

// Never empty, unless `averaged` and an image is larger than any tile.
std::vector<Candidate<ProductTile>> conv_matrix_candidates(const Abilities& abilities,
                                                           const ConvJob& job, bool averaged);

void add_conv_matrix(Program& program, const ConvJob& job, const Candidate<ProductTile>& chosen,
                     bool averaged, const Tensor& input, const Tensor& output);

}  // namespace vulkite
