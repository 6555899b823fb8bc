// Operators that read or write at indices that a tensor holds.

#include <array>

#include "kernels/array/gather.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using enum Function;

Array from_start(const Array& indices, int64_t size) {
  require_indices(indices, size);
  return apply(kModulo, {indices, std::max<int64_t>(size, 1)}, ElementType::kInt64);
}

Arrays gather(const Call& call) {
  const size_t axis = call.axis(0);
  require_indices(call[1], call[0].shape[axis]);
  if (call[1].rank() == 0 && call[1].host) {
    const int64_t index = call.integer(1);
    return {
        at(call[0], static_cast<int64_t>(axis), index < 0 ? index + call[0].shape[axis] : index)};
  }
  return {take(call[0], axis, call[1])};
}

// The part of x that the indices reach along the other axes.
Array reached_by(Array x, size_t axis, const Array& indices) {
  require(indices.rank() == x.rank(), "its indices and its data differ in rank");
  for (size_t other = 0; other < x.rank(); ++other) {
    if (other != axis) x = slice(x, other, 0, indices.shape[other]);
  }
  return x;
}

Arrays gather_elements(const Call& call) {
  const size_t axis = call.axis(0);
  require_indices(call[1], call[0].shape[axis]);
  return {take_along(reached_by(call[0], axis, call[1]), axis, call[1])};
}

// The last axis of `indices` holds coordinates on the axes of x from `first`. Numbers those places.
Array number_tuples(const Array& indices, const Array& x, size_t first) {
  const auto length = static_cast<size_t>(indices.size(-1));
  require(first + length <= x.rank(), "its indices name more axes than its data has");
  Array rows =
      filled(*x.program, indices.type, spliced(indices.shape, indices.rank() - 1, 1, {}), 0);
  for (size_t index = 0; index < length; ++index) {
    const int64_t size = x.shape[first + index];
    const Array coordinate = from_start(at(indices, -1, index), size);
    rows = index == 0 ? coordinate : rows * size + coordinate;
  }
  return rows;
}

Arrays gather_tuples(const Call& call) {
  const Array& x = call[0];
  const auto batch = static_cast<size_t>(call.integer("batch_dims", 0));
  require(batch < std::min(x.rank(), call[1].rank()), "it has too many batch axes");
  const Array rows = number_tuples(call[1], x, batch);
  const size_t end = batch + call[1].size(-1);
  const Array source = merge_axes(merge_axes(x, end, x.rank()), batch, end);
  const Array taken =
      take_along(source, batch, unsqueeze(merge_axes(rows, batch, rows.rank()), -1));
  return {reshape(taken, spliced(x.shape, 0, end, rows.shape))};
}

Function read_reduction(const Call& call) {
  const std::string name = call.choice("reduction", {"none", "add", "mul", "max", "min"});
  if (name == "none") return kReplace;
  const bool logical = call[0].type == ElementType::kBool;
  if (name == "add") return logical ? kMax : kAdd;
  return name == "mul" ? kMultiply : name == "max" ? kMax : kMin;
}

// The first `axes` axes of x are numbered as one, and `rows` has a number for each update.
Array scatter_rows(Function function, const Array& x, size_t axes, const Array& rows,
                   const Array& updates) {
  require_shape(updates, spliced(x.shape, 0, axes, rows.shape), "its tensor of updates");
  const int64_t width = count_between(x.shape, axes);
  return reshape(scatter(function, reshape(x, {count_between(x.shape, 0, axes), width}),
                         flatten(rows), reshape(updates, {rows.count(), width})),
                 x.shape);
}

Arrays scatter_elements(const Call& call) {
  const Array& x = call[0];
  const size_t axis = call.axis(0);
  Array layout = reached_by(Array(&call.program, x.type, x.shape), axis, call[1]);
  const int64_t stride = std::exchange(layout.strides[axis], 0);
  layout.shape = call[1].shape;
  const Array rows = from_start(call[1], x.shape[axis]) * stride + places(layout);
  return {scatter_rows(read_reduction(call), x, x.rank(), rows, call[2])};
}

Arrays scatter_tuples(const Call& call) {
  const Array rows = number_tuples(call[1], call[0], 0);
  return {scatter_rows(read_reduction(call), call[0], call[1].size(-1), rows, call[2])};
}

// Each place in the cache looks up its own update, so nothing needs sorting.
Arrays update_cache(const Call& call) {
  const Array& cache = call[0];
  const size_t axis = call.axis(-2);
  require(axis > 0, "its axis is the batch's");
  require_shape(call[1], spliced(cache.shape, axis, 1, {-1}), "its update");
  const int64_t room = cache.shape[axis];
  const int64_t length = call[1].shape[axis];
  require(length <= room, "its update is longer than its cache");
  const Array starts =
      call.input_or(2, filled(call.program, ElementType::kInt64, {cache.size(0)}, 0));
  require_shape(starts, {cache.size(0)}, "its list of write indices");
  const bool circular = call.choice("mode", {"linear", "circular"}) == "circular";
  require_within(starts, 0, circular ? INT64_MAX : room - length,
                 "the write index {} is outside the cache");
  const Array positions = along(cast(iota(call.program, room), starts.type), axis, cache.rank());
  const Array sources = apply(kModulo, {positions - along(starts, 0, cache.rank()), room});
  return {select(sources < length, take_along(call[1], axis, sources), cache)};
}

Arrays one_hot(const Call& call) {
  const int64_t depth = call.integer(1);
  require(depth > 0, "its depth is {}", depth);
  require_shape(call[2], {2}, "its pair of values");
  const int64_t axis = call.integer("axis", -1);
  const Array indices = unsqueeze(cast(call[0], ElementType::kInt64), axis);
  const Array classes = along(iota(call.program, depth), indices.axis(axis), indices.rank());
  return {select(equal(select(indices < 0, indices + depth, indices), classes), at(call[2], 0, 1),
                 at(call[2], 0, 0))};
}

constexpr auto kIndexingOps = std::to_array<OpDef>({
    {"Gather", gather},
    {"GatherElements", gather_elements},
    {"GatherND", gather_tuples},
    {"OneHot", one_hot},
    {"Scatter", scatter_elements},
    {"ScatterElements", scatter_elements},
    {"ScatterND", scatter_tuples},
    {"TensorScatter", update_cache},
});

}  // namespace

std::span<const OpDef> indexing_ops() { return kIndexingOps; }

}  // namespace vulkite
