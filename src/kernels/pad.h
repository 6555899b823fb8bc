#pragma once

#include <span>

#include "kernels/program.h"

namespace vulkite {

// Puts `input` at `before` (by axis; negative crops) within `output`, and `fill` elsewhere.
void add_pad(Program& program, const Tensor& input, std::span<const int64_t> before, float fill,
             const Tensor& output);

}  // namespace vulkite
