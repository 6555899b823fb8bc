// Operators that give a tensor another shape, and those that tell its shape.

#include <fmt/ranges.h>

#include <array>
#include <set>

#include "graph/dim.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

Arrays shape_of(const Call& call) {
  const Sizes& shape = call[0].shape;
  const int64_t rank = std::ssize(shape);
  const auto bound = [&](int64_t index) {
    return shape.begin() + std::clamp<int64_t>(index < 0 ? index + rank : index, 0, rank);
  };
  const auto start = bound(call.integer("start", 0));
  return {host_list(call.program, {start, std::max(start, bound(call.integer("end", rank)))})};
}

Arrays size_of(const Call& call) {
  return {host_array(call.program, ElementType::kInt64, {}, {call[0].count()})};
}

Arrays reshape_to(const Call& call) {
  const Array& x = call[0];
  require_shape(call[1], {-1}, "its target");
  const Sizes target = call.integers(1);
  const auto require_fit = [&](bool fits) {
    require(fits, "the input {} cannot be reshaped to {}", x.shape, target);
  };
  Sizes shape = target;
  std::optional<size_t> inferred;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 0 && !call.flag("allowzero")) {
      require_fit(axis < x.rank());
      shape[axis] = x.shape[axis];
    } else if (shape[axis] < 0) {
      require_fit(!inferred && shape[axis] == -1);
      inferred = axis;
      shape[axis] = 1;
    }
  }
  if (inferred) {
    const int64_t rest = element_count(shape);
    require_fit(rest > 0);
    shape[*inferred] = x.count() / rest;
  }
  return {reshape(x, shape)};
}

Arrays flatten_to_matrix(const Call& call) {
  const Array& x = call[0];
  const size_t split = std::cmp_equal(call.integer("axis", 1), x.rank()) ? x.rank() : call.axis(1);
  return {reshape(x, {count_between(x.shape, 0, split), count_between(x.shape, split)})};
}

std::set<size_t> resolve_axes(const Sizes& axes, size_t rank) {
  std::set<size_t> resolved;
  for (const int64_t axis : axes) resolved.insert(resolve_axis(axis, rank));
  return resolved;
}

Arrays squeeze(const Call& call) {
  const Array& x = call[0];
  const auto axes = resolve_axes(call.list("axes", 1).value_or(Sizes{}), x.rank());
  Sizes shape;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (axes.empty() ? x.shape[axis] != 1 : !axes.contains(axis)) {
      shape.push_back(x.shape[axis]);
    } else {
      require(x.shape[axis] == 1, "axis {} of the input {} is not 1", axis, x.shape);
    }
  }
  return {reshape(x, shape)};
}

Arrays insert_axes(const Call& call) {
  Array x = call[0];
  const Sizes named = call.list("axes", 1).value_or(Sizes{});
  const auto axes = resolve_axes(named, x.rank() + named.size());
  require(axes.size() == named.size(), "it names an axis twice");
  for (const size_t axis : axes) x = unsqueeze(x, axis);
  return {x};
}

Arrays expand(const Call& call) {
  const Array target(&call.program, call[0].type, call.integers(1));
  return {broadcast_to(call[0], broadcast_sizes(call[0].shape, target.shape))};
}

Arrays tile(const Call& call) {
  Array x = call[0];
  require_shape(call[1], {std::ssize(x.shape)}, "its list of repeats");
  const Sizes repeats = call.integers(1);
  require(std::ranges::all_of(repeats, [](int64_t count) { return count >= 0; }),
          "its repeats {} include a negative one", repeats);
  for (size_t axis = x.rank(); axis-- > 0;) {
    x = merge_axes(broadcast_to(unsqueeze(x, axis), spliced(x.shape, axis, 0, {repeats[axis]})),
                   axis, axis + 2);
  }
  return {x};
}

int64_t block_size(const Call& call) {
  require_shape(call[0], {-1, -1, -1, -1}, "its input");
  const int64_t block = call.integer("blocksize", 0);
  require(block > 0 && block <= INT32_MAX, "its blocksize is {}", block);
  return block;
}

bool has_channels_first(const Call& call) { return call.choice("mode", {"DCR", "CRD"}) == "CRD"; }

Arrays depth_to_space(const Call& call) {
  const int64_t block = block_size(call);
  const Array& x = call[0];
  const int64_t channels = x.size(1) / (block * block);
  const Array blocks =
      has_channels_first(call)
          ? transpose(split_axis(x, 1, {channels, block, block}), {0, 1, 4, 2, 5, 3})
          : transpose(split_axis(x, 1, {block, block, channels}), {0, 3, 4, 1, 5, 2});
  return {reshape(blocks, {x.size(0), channels, x.size(2) * block, x.size(3) * block})};
}

Arrays space_to_depth(const Call& call) {
  const int64_t block = block_size(call);
  const Sizes& shape = call[0].shape;
  const Array blocks =
      reshape(call[0], {shape[0], shape[1], shape[2] / block, block, shape[3] / block, block});
  const Sizes order = has_channels_first(call) ? Sizes{0, 1, 3, 5, 2, 4} : Sizes{0, 3, 5, 1, 2, 4};
  return {merge_axes(transpose(blocks, order), 1, 4)};
}

constexpr auto kReshapeOps = std::to_array<OpDef>({
    {"DepthToSpace", depth_to_space},
    {"Expand", expand},
    {"Flatten", flatten_to_matrix},
    {"Reshape", reshape_to, 5},
    {"Shape", shape_of},
    {"Size", size_of},
    {"SpaceToDepth", space_to_depth},
    {"Squeeze", squeeze},
    {"Tile", tile, 6},
    {"Unsqueeze", insert_axes},
});

}  // namespace

std::span<const OpDef> reshape_ops() { return kReshapeOps; }

}  // namespace vulkite
