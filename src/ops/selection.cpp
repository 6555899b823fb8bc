// Operators that sort, and those whose output's size depends on the data.

#include <array>

#include "kernels/array/extremes.h"
#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
#include "kernels/array/sort.h"
#include "kernels/array/suppress.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using enum Function;

// The int32 indices at which a list of truth values holds. Their count is read back.
Array true_indices(const Array& mask) {
  const int64_t count = read(sum(cast(mask, ElementType::kInt32), {0}))[0];
  return slice(sorted_order(mask, true), 0, 0, count);
}

// Turns indices into a tensor of this shape into [rank, indices] coordinates.
Array unravel(const Array& indices, const Sizes& shape) {
  Program& program = *indices.program;
  const Array strides = host_list(program, Array(&program, indices.type, shape).strides);
  return apply(kRemainder,
               {indices / along(strides, 0, 2), along(host_list(program, shape), 0, 2)});
}

Arrays top_k(const Call& call) {
  const size_t axis = call.axis(-1);
  const int64_t k = call.has(1) ? call.integer(1) : call.integer("k", 0);
  const bool largest = call.flag("largest", true);
  const Array order =
      k > 0 && k <= std::min(kMaxExtremes, call[0].shape[axis])
          ? find_extremes(call[0], axis, {.least = !largest}, k)
          : move_axis(sorted_order(move_axis(call[0], axis, -1), largest), -1, axis);
  const Array indices = slice(order, axis, 0, k);
  return {take_along(call[0], axis, indices), indices};
}

Arrays non_zero(const Call& call) {
  const Array x = call[0].rank() == 0 ? flatten(call[0]) : call[0];
  return {unravel(true_indices(flatten(cast(x, ElementType::kBool))), x.shape)};
}

Arrays compress(const Call& call) {
  const Array x = call.node.attributes.contains("axis") ? call[0] : flatten(call[0]);
  const size_t axis = call.axis(0);
  const Array mask = flatten(call[1]);
  return {take(x, axis, true_indices(slice(mask, 0, 0, std::min(mask.count(), x.shape[axis]))))};
}

Arrays unique(const Call& call) {
  const Array x = call.node.attributes.contains("axis") ? call[0] : flatten(call[0]);
  const size_t axis = x.axis(call.integer("axis", 0));
  const int64_t count = x.shape[axis];
  const Array rows = merge_axes(move_axis(x, axis, 0), 1, x.rank());
  const Array order = sorted_order_of_rows(rows);
  if (count == 0) return {x, order, order, order};

  const Array sorted = take(rows, 0, order);
  const Array later = slice(sorted, 0, 1, count - 1);
  const Array earlier = slice(sorted, 0, 0, count - 1);
  const Array same = equal(later, earlier) | !(equal(later, later) | equal(earlier, earlier));
  const Array is_first = pad(flatten(!reduce(kMin, same, {1})), 0, 1, 0, true);
  const Array starts = true_indices(is_first);
  Array firsts = take(order, 0, starts);
  Array counts = pad(slice(starts, 0, 1, starts.count() - 1), 0, 0, 1, count) - starts;
  // Sorting an order gives its inverse.
  Array inverse = take(scan(kAdd, cast(is_first, order.type), 0) - 1, 0, sorted_order(order));
  if (!call.flag("sorted", true)) {
    const Array by_appearance = sorted_order(firsts);
    firsts = take(firsts, 0, by_appearance);
    counts = take(counts, 0, by_appearance);
    inverse = take(sorted_order(by_appearance), 0, inverse);
  }
  return {take(x, axis, firsts), firsts, inverse, counts};
}

// As the least corner and then the greatest.
Array box_corners(const Array& boxes, bool centred) {
  const Array a = slice(boxes, 2, 0, 2);
  const Array b = slice(boxes, 2, 2, 2);
  return concat(centred ? Arrays{a - b * 0.5F, a + b * 0.5F} : Arrays{minimum(a, b), maximum(a, b)},
                2);
}

Arrays non_max_suppression(const Call& call) {
  require_shape(call[0], {-1, -1, 4}, "its tensor of boxes");
  const Array& scores = call[1];
  require_shape(scores, {call[0].size(0), -1, call[0].size(1)}, "its tensor of scores");
  const int64_t limit = std::clamp<int64_t>(call.has(2) ? call.integer(2) : 0, 0, scores.size(2));
  const float overlap = call.has(3) ? to_real(read(call.scalar(3))[0]) : 0;
  require(overlap >= 0 && overlap <= 1, "its iou_threshold is {}, outside [0, 1]", overlap);

  const Array order = sorted_order(scores, true);
  const Array boxes = take_along(unsqueeze(box_corners(call[0], call.flag("center_point_box")), 1),
                                 2, unsqueeze(order, -1));
  const Array eligible = call.has(4) ? call.scalar(4) < take_along(scores, 2, order)
                                     : filled(call.program, ElementType::kBool, order.shape, true);
  const Array kept = true_indices(flatten(suppress_overlaps(boxes, eligible, overlap, limit)));
  const Array places = unravel(kept, order.shape);
  return {stack({at(places, 0, 0), at(places, 0, 1), take(flatten(order), 0, kept)}, 1)};
}

constexpr auto kSelectionOps = std::to_array<OpDef>({
    {"Compress", compress},
    {"NonMaxSuppression", non_max_suppression},
    {"NonZero", non_zero},
    {"TopK", top_k},
    {"Unique", unique},
});

}  // namespace

std::span<const OpDef> selection_ops() { return kSelectionOps; }

}  // namespace vulkite
