#pragma once

#include "kernels/array/array.h"

namespace vulkite {

// The first bins of the transform of x, which is [..., samples, 1 or 2 parts] and is cut or padded
// to `length`. Gives [..., bins, 2]. The work grows with the square of the length.
Array fourier_transform(const Array& x, int64_t length, int64_t bins, bool inverse);

}  // namespace vulkite
