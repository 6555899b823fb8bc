#pragma once

#include "kernels/array/array.h"

namespace vulkite {

// Softmax makes NaNs of a row whose scores are all -inf, or include a NaN.
enum class ZeroedRows : uint8_t { kNone, kMasked, kAllUndefined };

// Where(mask, scores, fill), or the other way round. Adding a bias would not do the same: a fill
// also hides scores that are NaN, or as large as itself.
struct Masking {
  Array mask;
  Array fill;
  bool keeps_where_true = true;
  bool follows_bias = true;
};

struct Scoring {
  float scale = 1;
  std::optional<Array> bias;
  std::optional<Masking> masking;
  ZeroedRows zeroed = ZeroedRows::kNone;
};

// softmax(scale * queries @ transposed_keys + bias) @ values, broadcast as in NumPy. It is one
// dispatch, which stores no scores, if there are at most three batch axes and the heads' sizes are
// multiples of 8 that fit the device's shared memory.
Array attend(const Array& queries, const Array& transposed_keys, const Array& values,
             const Scoring& scoring);

}  // namespace vulkite
