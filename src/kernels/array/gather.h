#pragma once
// Moving elements by index, and joining arrays.

#include "kernels/array/map.h"

namespace vulkite {

// Fails the run if an index is outside [-size, size - 1]. The functions below only stay in bounds.
void require_indices(const Array& indices, int64_t size);

// The indices have x's rank and replace one axis; the other axes of the two are broadcast.
// Negative indices count from the end.
Array take_along(const Array& x, size_t axis, const Array& indices);
// The indices, of any shape, replace one axis.
Array take(const Array& x, size_t axis, const Array& indices);

// Like take_along, but int32 indices and weights have one more axis at the end, which is summed
// over. An index outside [0, size) is left out.
Array blend(const Array& x, size_t axis, const Array& indices, const Array& weights,
            ElementType type = ElementType::kFloat32);

// x is [rows, width] and updates is [count, width]. Each update is combined, in order, into the row
// that the list `rows` names. The function is one of the first five.
Array scatter(Function function, const Array& x, const Array& rows, const Array& updates);

Array concat(Arrays parts, int64_t axis);
// Joins arrays of one shape along a new axis.
Array stack(Arrays parts, int64_t axis);
Array pad(const Array& x, size_t axis, int64_t before, int64_t after, const Array& fill);

}  // namespace vulkite
