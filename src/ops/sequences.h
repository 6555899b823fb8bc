#pragma once
// What operators on sequences share.

#include <cmath>

#include "kernels/array/gather.h"
#include "ops/call.h"

namespace vulkite {

// For each place of a matrix, its column less its row.
inline Array number_diagonals(Program& program, int64_t rows, int64_t columns) {
  Array layout(&program, ElementType::kInt32, {rows, columns});
  layout.strides = {-1, 1};
  return places(layout);
}

// In these two, x is [time, batch, ...] and `lengths` is [batch].
inline void require_lengths(const Array& lengths, const Array& x) {
  require_shape(lengths, {x.size(1)}, "its list of lengths");
  require_within(lengths, 0, x.size(0),
                 fmt::format("the length {{}} is outside [0, {}]", x.size(0)));
}

// What lies beyond a sequence's length stays where it is.
inline Array reverse_sequences(const Array& x, const Array& lengths) {
  const Array time = along(iota(*x.program, x.size(0)), 0, x.rank());
  const Array last = along(lengths, 1, x.rank()) - 1;
  return take_along(x, 0, select(time <= last, last - time, time));
}

// Joins the steps of a sequence as they come, so that few of them are alive at once.
class StepJoiner {
 public:
  explicit StepJoiner(int64_t axis) : axis_(axis) {}

  void add(const Array& step) {
    parts_.push_back(step);
    for (size_t count = ++steps_; count % kJoinedAtOnce == 0; count /= kJoinedAtOnce) {
      const auto last = parts_.end() - kJoinedAtOnce;
      *last = concat({last, parts_.end()}, axis_);
      parts_.erase(last + 1, parts_.end());
    }
  }

  Array result() const { return concat(parts_, axis_); }

 private:
  static constexpr int kJoinedAtOnce = 3;

  int64_t axis_;
  size_t steps_ = 0;
  Arrays parts_;
};

// [batch, time, heads * size] to [batch, heads, time, size], and back.
inline Array split_heads(const Array& x, int64_t heads) {
  require_shape(x, {-1, -1, -1}, "an input");
  require(heads > 0, "it has {} heads", heads);
  return move_axis(split_axis(x, 2, {heads, x.size(2) / heads}), 2, 1);
}

inline Array join_heads(const Array& x) { return merge_axes(move_axis(x, 1, 2), 2, 4); }

// Rotates as many pairs of each head as there are cosines.
inline Array rotate_heads(const Array& x, const Array& cosines, const Array& sines,
                          bool interleaved) {
  const int64_t pairs = cosines.size(-1);
  const Array a = slice(x, 3, 0, pairs, interleaved ? 2 : 1);
  const Array b = interleaved ? slice(x, 3, 1, pairs, 2) : slice(x, 3, pairs, pairs);
  const Array rotated =
      stack({a * cosines - b * sines, a * sines + b * cosines}, interleaved ? 4 : 3);
  return concat({merge_axes(rotated, 3, 5), slice(x, 3, 2 * pairs, x.size(3) - 2 * pairs)}, 3);
}

inline float default_scale(const Array& queries) {
  return 1 / std::sqrt(static_cast<float>(queries.size(3)));
}

}  // namespace vulkite
