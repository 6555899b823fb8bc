#pragma once

#include "kernels/window.h"

namespace vulkite {

enum class Pooling : uint8_t { kMax, kAverage, kAverageWithPadding };

// Both tensors are channels-last.
void add_pool(Program& program, Pooling pooling, const WindowShape& shape,
              const WindowExtent& extent, const Tensor& input, const Tensor& output);

}  // namespace vulkite
