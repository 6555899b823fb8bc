#pragma once

#include "kernels/array/array.h"

namespace vulkite {

inline constexpr int64_t kSearchSteps = 32;  // of a binary search, at most

// The int32 indices that sort the last axis. Equal keys keep their order, and NaN is the greatest.
Array sorted_order(const Array& keys, bool descending = false);

// The same for the axis before the last, whose rows are compared as words are.
Array sorted_order_of_rows(const Array& keys, bool descending = false);

}  // namespace vulkite
