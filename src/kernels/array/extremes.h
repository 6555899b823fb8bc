#pragma once

#include "kernels/array/array.h"

namespace vulkite {

struct Ranking {
  bool least = false;
  bool last_of_equals = false;
  // A NaN is the greatest. With this it is the best where it comes first, and elsewhere the worst.
  bool skips_nans = false;
};

// Each takes a round, so sorting is the quicker way to more.
inline constexpr int64_t kMaxExtremes = 32;

// The int64 indices of the best `count` elements along an axis, the best first.
Array find_extremes(const Array& x, size_t axis, const Ranking& ranking, int64_t count = 1);

}  // namespace vulkite
