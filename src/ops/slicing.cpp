// Operators that cut tensors apart and join them.

#include <array>

#include "base/arithmetic.h"
#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
#include "ops/op_def.h"
#include "ops/sequences.h"

namespace vulkite {
namespace {

// Negative bounds count from the end, and all are clamped.
Array slice_axis(const Array& x, int64_t axis, int64_t start, int64_t end, int64_t step) {
  require(step != 0, "its step is 0");
  const int64_t size = x.size(axis);
  if (size == 0) return x;
  const int64_t last = step > 0 ? size : size - 1;
  // The CPU provider reads the largest integers as "to the end" in either direction.
  if (step < 0 && (end == INT32_MAX || end == INT64_MAX)) end = INT64_MIN;
  start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, last);
  end = std::clamp<int64_t>(end < 0 ? end + size : end, step > 0 ? 0 : -1, last);
  step = std::clamp(step, -size, size);
  const int64_t span = std::max<int64_t>(step > 0 ? end - start : start - end, 0);
  return slice(x, axis, start, ceil_div(span, std::abs(step)), step);
}

Arrays slice_axes(const Call& call) {
  const Sizes starts = call.list("starts", 1).value_or(Sizes{});
  const Sizes ends = call.list("ends", 2).value_or(Sizes{});
  const size_t count = starts.size();
  const Sizes axes = call.list("axes", 3).value_or(axes_between(0, count));
  const Sizes steps = call.list("steps", 4).value_or(Sizes(count, 1));
  require(ends.size() == count && axes.size() == count && steps.size() == count,
          "its starts, ends, axes and steps differ in length");
  Array x = call[0];
  std::vector<int> uses(x.rank());
  for (size_t index = 0; index < count; ++index) {
    require(++uses[x.axis(axes[index])] == 1, "it names an axis twice");
    x = slice_axis(x, axes[index], starts[index], ends[index], steps[index]);
  }
  return {x};
}

Arrays split(const Call& call) {
  const size_t axis = call.axis(0);
  const int64_t total = call[0].shape[axis];
  const int64_t count = std::ssize(call.node.outputs);
  Sizes sizes = call.list("split", 1).value_or(Sizes{});
  if (sizes.empty()) {
    sizes.assign(count, ceil_div(total, count));
    if (call.node.attributes.contains("num_outputs")) sizes.back() = total - (count - 1) * sizes[0];
  }
  require(std::ssize(sizes) == count, "it has {} sizes for {} outputs", sizes.size(), count);
  Arrays parts;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    parts.push_back(slice(call[0], axis, start, std::min(size, total + 1)));
    start += size;
  }
  require(start == total, "its parts add up to {}, not {}", start, total);
  return parts;
}

// As on the CPU provider, an empty input need have only the rank of the others.
Arrays concatenate(const Call& call) {
  Arrays parts;
  for (const Array& part : call.inputs) {
    require(part.rank() == call[0].rank(), "its inputs differ in rank");
    if (part.count() > 0) parts.push_back(part);
  }
  return {concat(parts.empty() ? call.inputs : parts, call.integer("axis", 0))};
}

Arrays keep_triangle(const Call& call) {
  const Array& x = call[0];
  const Array diagonals = number_diagonals(call.program, x.size(-2), x.size(-1));
  const Array edge = call.has(1) ? call.scalar(1) : Array(0);
  return {select(call.flag("upper", true) ? edge <= diagonals : diagonals <= edge, x, 0)};
}

Arrays reverse_each(const Call& call) {
  const int64_t time_axis = call.integer("time_axis", 0);
  const int64_t batch_axis = call.integer("batch_axis", 1);
  require((time_axis == 0 || time_axis == 1) && batch_axis == 1 - time_axis,
          "its two axes are not 0 and 1");
  const Array x = move_axis(call[0], batch_axis, 1);
  require_lengths(call[1], x);
  return {move_axis(reverse_sequences(x, call[1]), 1, batch_axis)};
}

constexpr auto kSlicingOps = std::to_array<OpDef>({
    {"Concat", concatenate, 4},
    {"ReverseSequence", reverse_each},
    {"Slice", slice_axes},
    {"Split", split, 2},
    {"Trilu", keep_triangle},
});

}  // namespace

std::span<const OpDef> slicing_ops() { return kSlicingOps; }

}  // namespace vulkite
