#pragma once
// Reductions, running totals and sliding windows. The function is kAdd, kMultiply, kMax or kMin.
// Floats give float32. A NaN is both the maximum and the minimum.

#include "kernels/array/map.h"

namespace vulkite {

// Window w covers the rows first + w * hop + t * step, for t below `taps`.
struct Windows {
  int64_t count = 1;
  int64_t first = 0;
  int64_t hop = 1;
  int64_t step = 1;
  int64_t taps = 1;
};

// Rows beyond the axis are left out.
Array fold_windows(Function function, const Array& x, size_t axis, const Windows& windows);
// For each window, the label of its first maximum or minimum. The labels are broadcast to x.
Array label_windows(Function function, const Array& x, const Array& labels, size_t axis,
                    const Windows& windows);

// The axes stay, with size 1.
Array reduce(Function function, const Array& x, const Sizes& axes);
Array sum(const Array& x, const Sizes& axes);
Array mean(const Array& x, const Sizes& axes);

// Each element combined with all those before it.
Array scan(Function function, const Array& x, size_t axis);

Array softmax(const Array& x, size_t axis);

// The axes from `first` up to but not including `end`.
Sizes axes_between(size_t first, size_t end);

}  // namespace vulkite
