// Operators that read an image at places that a tensor gives.

#include <array>

#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
#include "kernels/array/matmul.h"
#include "ops/convolve.h"
#include "ops/cubic.h"
#include "ops/op_def.h"
#include "ops/sliding.h"

namespace vulkite {
namespace {

using enum Function;

// What a sample reads. Both have the samples' axes, and then one for the taps.
struct Taps {
  Array places;  // whole numbers, which may be outside the image
  Array weights;
};

Taps linear_taps(const Array& coordinates) {
  const Array exact = unsqueeze(coordinates, -1);
  const Array places = apply(kFloor, {exact}) + iota(*exact.program, 2);
  return {places, 1 - apply(kAbs, {places - exact})};
}

Taps cubic_taps(const Array& coordinates) {
  const Array exact = unsqueeze(coordinates, -1);
  const Array places = apply(kFloor, {exact}) + (iota(*exact.program, 4) - 1);
  const Array distance = apply(kAbs, {places - exact});
  return {places, select(distance <= 1, cubic_within_one(distance, -0.75F),
                         cubic_within_two(distance, -0.75F))};
}

Taps nearest_tap(const Array& coordinates) {
  return {unsqueeze(apply(kRound, {coordinates}), -1),
          filled(*coordinates.program, ElementType::kFloat32, {1}, 1)};
}

// Every pair of a tap so far and one on a further axis. Places become indices, or -1 if outside.
Taps add_axis(const Taps& outer, const Taps& inner, int64_t size) {
  const Array rows = unsqueeze(outer.places, -1);
  const Array columns = unsqueeze(cast(inner.places, ElementType::kInt32), -2);
  const Array inside = (0 <= rows) & ((0 <= columns) & (columns < size));
  const Array indices = select(inside, rows * size + columns, -1);
  const Array weights =
      broadcast_to(unsqueeze(outer.weights, -1) * unsqueeze(inner.weights, -2), indices.shape);
  const size_t rank = indices.rank();
  return {merge_axes(indices, rank - 2, rank), merge_axes(weights, rank - 2, rank)};
}

Taps no_axes(Program& program) {
  return {filled(program, ElementType::kInt32, {1}, 0),
          filled(program, ElementType::kFloat32, {1}, 1)};
}

Array reflect(const Array& places, int64_t size, bool corners) {
  const int64_t period = std::max<int64_t>(corners ? 2 * size - 2 : 2 * size, 1);
  const Array phase = apply(kModulo, {places, period});
  return minimum(phase, (corners ? period : period - 1) - phase);
}

Arrays grid_sample(const Call& call) {
  const Array& x = call[0];
  require(x.rank() > 2, "its input has no spatial axes");
  const auto axes = static_cast<int64_t>(x.rank() - 2);
  require_shape(call[1], spliced({x.size(0), axes}, 1, 0, Sizes(axes, -1)), "its grid");
  const auto mode = call.choice("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
  const auto padding = call.choice("padding_mode", {"zeros", "border", "reflection"});
  const bool corners = call.flag("align_corners");
  const Array grid = unsqueeze(merge_axes(call[1], 1, 1 + axes), 1) + 1;

  Taps all = no_axes(call.program);
  for (int64_t axis = 0; axis < axes; ++axis) {
    const int64_t size = x.size(2 + axis);
    const Array doubled = at(grid, -1, axes - 1 - axis);
    const Array coordinates = (corners ? doubled * (size - 1) : doubled * size - 1) * 0.5F;
    Taps taps = mode == "nearest"         ? nearest_tap(coordinates)
                : mode.ends_with("cubic") ? cubic_taps(coordinates)
                                          : linear_taps(coordinates);
    if (padding == "border") taps.places = clamp(taps.places, 0, size - 1);
    if (padding == "reflection") taps.places = reflect(taps.places, size, corners);
    all = add_axis(all, taps, size);
  }
  const Array y = blend(merge_axes(x, 2, x.rank()), 2, all.places, all.weights, x.type);
  return {split_axis(y, 2, spliced(spliced(call[1].shape, 1 + axes, 1, {}), 0, 1, {}))};
}

Arrays affine_grid(const Call& call) {
  const Sizes size = call.integers(1);
  require(size.size() == 4 || size.size() == 5, "its size has {} entries, not 4 or 5", size.size());
  const Sizes image = spliced(size, 0, 2, {});
  const int64_t axes = std::ssize(image);
  require_shape(call[0], {size[0], axes, axes + 1}, "theta");
  const bool corners = call.flag("align_corners");
  Arrays coordinates;
  for (int64_t axis = axes - 1; axis >= 0; --axis) {
    // Counted from the far corner, where the CPU provider puts an axis of one point.
    const Array steps = reverse(iota(call.program, image[axis]), 0) * 2.0F;
    const Array line =
        corners ? steps / std::max<int64_t>(image[axis] - 1, 1) : (steps + 1) / image[axis];
    coordinates.push_back(broadcast_to(along(1 - line, axis, axes), image));
  }
  coordinates.push_back(filled(call.program, ElementType::kFloat32, image, 1));
  const Array points = merge_axes(stack(coordinates, -1), 0, axes);
  return {split_axis(matmul(points, move_axis(call[0], 1, 2)), 1, image)};
}

Arrays deformable_conv(const Call& call) {
  const Array& x = call[0];
  const Array& weights = call[1];
  const std::vector<Windows> windows =
      place_windows(call.node, kernel_of(call.node, weights.shape), x.shape);
  const size_t axes = windows.size();
  const int64_t fields = call.integer("offset_group", 1);
  const Array image = split_groups(merge_axes(x, 2, x.rank()), 1, fields);
  Sizes samples = spliced(weights.shape, 0, 2, {});  // the taps' axes, and then the windows'
  const int64_t taps = element_count(samples);
  for (const Windows& each : windows) samples.push_back(each.count);
  const Sizes output = spliced(samples, 0, axes, {x.size(0), weights.size(0)});
  const int64_t pixels = count_between(output, 2);
  require_shape(call[2], spliced(output, 1, 1, {fields * taps * std::ssize(windows)}),
                "its offset");
  const Array offsets = reshape(call[2], {x.size(0), fields, 1, taps, std::ssize(windows), pixels});

  Taps all = no_axes(call.program);
  if (call.has(4)) {
    require_shape(call[4], spliced(output, 1, 1, {fields * taps}), "its mask");
    all.weights = reshape(call[4], {x.size(0), fields, 1, taps * pixels, 1});
  }
  for (size_t axis = 0; axis < axes; ++axis) {
    Array regular(&call.program, ElementType::kInt32, samples);
    regular.strides.assign(2 * axes, 0);
    regular.strides[axis] = windows[axis].step;
    regular.strides[axes + axis] = windows[axis].hop;
    regular.offset = windows[axis].first;
    const Array coordinates = at(offsets, 4, axis) + reshape(places(regular), {taps, pixels});
    all = add_axis(all, linear_taps(merge_axes(coordinates, 3, 5)), x.shape[2 + axis]);
  }
  const int64_t groups = call.integer("group", 1);
  const Array filters = split_groups(merge_axes(weights, 1, weights.rank()), 0, groups);
  const Array patches = reshape(blend(image, 3, all.places, all.weights),
                                {x.size(0), groups, filters.size(2), pixels});
  return {add_bias(call, 3, reshape(matmul(filters, patches), output))};
}

// The taps of each region's bins along one axis, as [regions, bins, taps].
Taps bin_taps(const Call& call, int64_t corner, int64_t bins, int64_t size) {
  const bool centred = call.node.since_version >= 16 &&
                       call.choice("coordinate_transformation_mode",
                                   {"half_pixel", "output_half_pixel"}) == "half_pixel";
  const Array bounds = call[1] * call.real("spatial_scale", 1) - (centred ? 0.5F : 0.0F);
  const Array start = along(at(bounds, 1, corner), 0, 3);
  const Array length = along(at(bounds, 1, corner + 2), 0, 3) - start;
  const Array bin = (centred ? length : maximum(length, 1)) / bins;
  int64_t most = call.integer("sampling_ratio", 0);
  const Array count = most > 0 ? Array(most) : apply(kCeil, {bin});
  if (most <= 0)
    most = std::max<int64_t>(read(cast(reduce(kMax, count, {0}), ElementType::kInt32))[0], 1);

  const Array sample = iota(call.program, most);
  const Array coordinates =
      start + along(iota(call.program, bins), 1, 3) * bin + (sample + 0.5F) * bin / count;
  const Array counts =
      unsqueeze((sample < count) & (-1 <= coordinates) & (coordinates <= size), -1);
  const Taps taps = linear_taps(clamp(coordinates, 0, size - 1));
  const Array share = count.rank() > 0 ? unsqueeze(count, -1) : count;
  return {merge_axes(select(counts, taps.places, -1), 2, 4),
          merge_axes(taps.weights / share, 2, 4)};
}

Arrays roi_align(const Call& call) {
  const Array& x = call[0];
  require_shape(x, {-1, -1, -1, -1}, "its input");
  require_shape(call[1], {-1, 4}, "its list of regions");
  require_shape(call[2], {call[1].size(0)}, "its list of images");
  require_within(call[2], 0, x.size(0) - 1, "the image {} is outside its batch");
  const Sizes bins{call.integer("output_height", 1), call.integer("output_width", 1)};
  Taps all = no_axes(call.program);
  all.places = along(cast(call[2], ElementType::kInt32), 0, 4);
  for (int64_t axis = 0; axis < 2; ++axis) {
    const Taps taps = bin_taps(call, 1 - axis, bins[axis], x.size(2 + axis));
    all = add_axis(all, {unsqueeze(taps.places, 2 - axis), unsqueeze(taps.weights, 2 - axis)},
                   x.size(2 + axis));
  }
  const Array planes = merge_axes(move_axis(x, 1, 0), 1, 4);
  const Array y =
      blend(planes, 1, merge_axes(all.places, 0, 3), merge_axes(all.weights, 0, 3), x.type);
  return {move_axis(split_axis(y, 1, {call[1].size(0), bins[0], bins[1]}), 0, 1)};
}

void check_roi_align(const OnnxNode& node) {
  if (node.attribute<std::string>("mode", "avg") != "avg")
    decline("runtimes disagree on its mode 'max'");
}

constexpr auto kSamplingOps = std::to_array<OpDef>({
    {"AffineGrid", affine_grid},
    {"DeformConv", deformable_conv},
    {.name = "GridSample", .routine = grid_sample, .check = check_floats},
    {.name = "RoiAlign", .routine = roi_align, .check = check_roi_align},
});

}  // namespace

std::span<const OpDef> sampling_ops() { return kSamplingOps; }

}  // namespace vulkite
