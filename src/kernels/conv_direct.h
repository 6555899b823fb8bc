#pragma once

#include "kernels/conv.h"

namespace vulkite {

// The variant is how many neighbouring pixels a thread takes.
std::vector<Candidate<int64_t>> conv_direct_candidates(const Abilities& abilities,
                                                       const ConvJob& job);

void add_conv_direct(Program& program, const ConvJob& job, const Candidate<int64_t>& chosen,
                     const Tensor& input, const Tensor& output);

}  // namespace vulkite
