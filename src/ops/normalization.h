#pragma once

#include "kernels/array/layer_norm.h"

namespace vulkite {

// Gives the result and, unless `only_result`, the mean if it centres and the inverse deviation.
Arrays layer_norm(const Array& input, const LayerNorm& norm, bool only_result = true);

}  // namespace vulkite
