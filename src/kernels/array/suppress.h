#pragma once

#include "kernels/array/array.h"

namespace vulkite {

// Says which boxes greedy non-maximum suppression keeps, at most `limit` in each list. `boxes` is
// [..., count, 4], best first, with the least corner before the greatest; `eligible` is [...,
// count].
Array suppress_overlaps(const Array& boxes, const Array& eligible, float greatest_overlap,
                        int64_t limit);

}  // namespace vulkite
