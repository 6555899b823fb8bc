#include "ops/convolve.h"

#include <fmt/ranges.h>

#include "kernels/array/gather.h"
#include "kernels/array/matmul.h"
#include "ops/sliding.h"

namespace vulkite {
namespace {

Array convolve_windows(Array x, const Array& weights, int64_t groups,
                       std::span<const Windows> windows) {
  require(x.size(1) == weights.size(1) * groups, "the input {} does not suit the weights {}",
          x.shape, weights.shape);
  Sizes shape{x.size(0), weights.size(0)};
  for (const Windows& each : windows) {
    const size_t axis = shape.size();
    const int64_t end = each.first + (each.count - 1) * each.hop + (each.taps - 1) * each.step + 1;
    x = pad(x, axis, -each.first, std::max<int64_t>(end - x.shape[axis], 0), 0);
    shape.push_back(each.count);
  }
  // [images, groups, channels, taps..., windows...], in which the windows overlap.
  Array patches = split_groups(x, 1, groups);
  for (size_t index = 0; index < windows.size(); ++index) {
    patches.shape[3 + index] = windows[index].taps;
    patches.shape.push_back(windows[index].count);
    patches.strides.push_back(patches.strides[3 + index] * windows[index].hop);
    patches.strides[3 + index] *= windows[index].step;
  }
  const Array filters = split_groups(merge_axes(weights, 1, weights.rank()), 0, groups);
  return reshape(matmul_of_patches(unsqueeze(filters, 0), patches, 1 + windows.size()), shape);
}

// For each of `size` places, the taps of windows that cover it, by where they are in memory.
Array list_covering_taps(Program& program, const Windows& windows, int64_t size, int64_t tap_stride,
                         int64_t window_stride) {
  const int64_t most = std::min((windows.taps - 1) * windows.step / windows.hop + 1, windows.taps);
  Elements table(Array(&program, ElementType::kInt32, {size, most}).count(), -1);
  Sizes found(size);
  for (int64_t tap = 0; tap < windows.taps; ++tap) {
    for (int64_t window = 0; window < windows.count; ++window) {
      const int64_t place = windows.first + window * windows.hop + tap * windows.step;
      if (place < 0 || place >= size) continue;
      table[place * most + found[place]++] = tap * tap_stride + window * window_stride;
    }
  }
  return host_array(program, ElementType::kInt32, {size, most}, std::move(table));
}

// Adds up overlapping windows. `columns` is [images, channels * taps, windows].
Array overlap_windows(const Array& columns, std::span<const Windows> windows, const Sizes& image) {
  const size_t axes = windows.size();
  Sizes shape(2 + 2 * axes, columns.size(0));
  Sizes paired_order{0, 1};
  for (size_t axis = 2; axis < 2 + axes; ++axis) {
    shape[axis] = windows[axis - 2].taps;
    shape[axes + axis] = windows[axis - 2].count;
    paired_order.insert(paired_order.end(),
                        {static_cast<int64_t>(axis), static_cast<int64_t>(axes + axis)});
  }
  shape[1] = columns.size(1) / count_between(shape, 2, 2 + axes);
  Array x = transpose(reshape(dense(columns), shape), paired_order);
  for (size_t axis = 2; axis < 2 + axes; ++axis) {
    const Array taps = list_covering_taps(*x.program, windows[axis - 2], image[axis - 2],
                                          x.strides[axis], x.strides[axis + 1]);
    // One axis over all of the memory stands for the taps and the windows.
    x.shape = spliced(x.shape, axis, 2, {x.count()});
    x.strides = spliced(x.strides, axis, 2, {1});
    Sizes table_shape(x.rank(), 1);
    table_shape[axis] = taps.size(0);
    table_shape.push_back(taps.size(1));
    x = blend(x, axis, reshape(taps, table_shape),
              filled(*x.program, ElementType::kFloat32, {}, 1));
  }
  return x;
}

}  // namespace

Sizes kernel_of(const OnnxNode& node, const Sizes& weights) {
  require(weights.size() > 2, "its weights have no window");
  Sizes kernel = spliced(weights, 0, 2, {});
  require(node.attribute("kernel_shape", kernel) == kernel, "kernel_shape is not its weights'");
  return kernel;
}

Array split_groups(const Array& x, int64_t axis, int64_t groups) {
  require(groups > 0 && x.size(axis) % groups == 0, "{} groups do not divide {} channels", groups,
          x.size(axis));
  return split_axis(x, axis, {groups, x.size(axis) / groups});
}

Array convolve(const OnnxNode& node, const Array& x, const Array& weights) {
  return convolve_windows(x, weights, node.attribute<int64_t>("group", 1),
                          place_windows(node, kernel_of(node, weights.shape), x.shape));
}

Array add_bias(const Call& call, size_t index, const Array& y) {
  if (!call.has(index)) return y;
  require_shape(call[index], {y.size(1)}, "its bias");
  return y + along(call[index], 1, y.rank());
}

Arrays conv(const Call& call) { return {add_bias(call, 2, convolve(call.node, call[0], call[1]))}; }

Arrays conv_transpose(const Call& call) {
  const Array& x = call[0];
  const Sizes kernel = kernel_of(call.node, call[1].shape);
  const size_t axes = kernel.size();
  require(x.rank() == 2 + axes, "the input {} should have {} axes", x.shape, 2 + axes);
  const Sizes strides = read_list(call.node, "strides", axes, 1);
  const Sizes dilations = read_list(call.node, "dilations", axes, 1);
  const Sizes extra = read_list(call.node, "output_padding", axes, 0);
  const Sizes pads = read_list(call.node, "pads", 2 * axes, 0);
  const Sizes wanted = call.node.attribute("output_shape", Sizes{});
  require(wanted.empty() || wanted.size() >= axes, "its output_shape has too few axes");
  const auto auto_pad = call.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});

  std::vector<Windows> windows;
  Sizes image;
  for (size_t axis = 0; axis < axes; ++axis) {
    const int64_t count = x.shape[2 + axis];
    require(std::min({count, kernel[axis], strides[axis], dilations[axis]}) > 0,
            "a size, stride or dilation is not positive");
    const int64_t full =
        (count - 1) * strides[axis] + (kernel[axis] - 1) * dilations[axis] + 1 + extra[axis];
    int64_t before = pads[axis];
    int64_t size = full - before - pads[axes + axis];
    if (!wanted.empty() || auto_pad.starts_with("SAME")) {
      size = wanted.empty() ? std::min(count * strides[axis], full)
                            : wanted[wanted.size() - axes + axis];
      before = (std::max<int64_t>(full - size, 0) + (auto_pad == "SAME_UPPER" ? 0 : 1)) / 2;
    }
    require(size > 0, "the input {} is too small for its pads", x.shape);
    windows.push_back({count, -before, strides[axis], dilations[axis], kernel[axis]});
    image.push_back(size);
  }
  const int64_t groups = call.integer("group", 1);
  const Array filters = split_groups(merge_axes(call[1], 1, 2 + axes), 0, groups);
  const Array columns =
      matmul(move_axis(filters, 1, 2), split_groups(merge_axes(x, 2, 2 + axes), 1, groups));
  return {add_bias(call, 2, overlap_windows(merge_axes(columns, 1, 3), windows, image))};
}

Arrays columns_to_image(const Call& call) {
  require_shape(call[0], {-1, -1, -1}, "its input");
  const Sizes image = call.integers(1);
  const auto windows = place_windows(call.node, call.integers(2), spliced(image, 0, 0, {1, 1}));
  return {overlap_windows(call[0], windows, image)};
}

Arrays causal_conv(const Call& call) {
  const Array& x = call[0];
  require_shape(x, {-1, -1, -1}, "its input");
  require_shape(call[1], {x.size(1), 1, -1}, "its tensor of weights");
  const int64_t taps = call[1].size(2);
  const Sizes state_shape{x.size(0), x.size(1), taps - 1};
  const Array past = call.input_or(3, filled(call.program, x.type, state_shape, 0));
  require_shape(past, state_shape, "its past state");
  const Array whole = concat({past, x}, 2);
  const std::array windows{Windows{.count = x.size(2), .taps = taps}};
  Array y = add_bias(call, 2, convolve_windows(whole, call[1], x.size(1), windows));
  if (call.choice("activation", {"none", "silu", "swish"}) != "none") {
    y = y * apply(Function::kSigmoid, {y});
  }
  return {y, slice(whole, 2, x.size(2), taps - 1)};
}

}  // namespace vulkite
