#pragma once

#include "kernels/array/array.h"

namespace vulkite {

// The first bins of the transform of x, which is [..., samples, 1 or 2 parts] and is cut or padded
// to `length`. Gives [..., bins, 2]. A bin's work grows with the sum of the length's factors.
Array fourier_transform(const Array& x, int64_t length, int64_t bins, bool inverse);

}  // namespace vulkite
