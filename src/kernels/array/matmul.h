#pragma once
// Matrix products of two arrays. Floats give float32, and integers int32, which wraps round.

#include "kernels/array/array.h"

namespace vulkite {

// As NumPy's matmul. Halves on matrix units give the preferred type, which spares a cast.
Array matmul(const Array& a, const Array& b, ElementType preferred = ElementType::kFloat32);

// a @ (b - zero_points), of integers with two axes at least, and one zero point or one a column.
// It makes no copy of b.
Array matmul_centring(const Array& a, const Array& b, const Array& zero_points);

// Here the axes of b that follow its batch axes are several that are summed over and then several
// that are columns. The batch axes are as many as a's. No copy is made to merge them.
Array matmul_of_patches(const Array& a, const Array& b, size_t summed_axes);

}  // namespace vulkite
