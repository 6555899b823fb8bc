#include "ops/sliding.h"

#include <fmt/ranges.h>

#include <array>

#include "ops/importer.h"

namespace vulkite {
namespace {

// Keeps every coordinate that a kernel forms within 32 bits.
constexpr int64_t kMaxAttribute = int64_t{1} << 15U;
constexpr int64_t kMaxRoutineAttribute = int64_t{1} << 30U;

using Axis = int64_t Size2::*;
constexpr std::array<Axis, 2> kAxes{&Size2::y, &Size2::x};

// Reads `count` axes, from `first`, of a window that may have more.
Sliding read_axes(const OnnxNode& node, std::span<const int64_t> kernel, size_t first, size_t count,
                  int64_t greatest, WindowShape& shape) {
  const size_t axes = kernel.size();
  const auto part = [&](const char* name, std::span<const int64_t> values, int64_t least) {
    for (const int64_t value : values) {
      require(value >= least && value <= greatest, "{} has {}, outside [{}, {}]", name, value,
              least, greatest);
    }
    return to_size2(values.subspan(first, count), least);
  };
  shape.kernel = part("kernel_shape", kernel, 1);
  shape.stride = part("strides", read_list(node, "strides", axes, 1), 1);
  shape.dilation = part("dilations", read_list(node, "dilations", axes, 1), 1);

  Sliding sliding{.spatial_axes = count,
                  .ceil_mode = node.attribute<int64_t>("ceil_mode", 0) != 0,
                  .pools = node.op_type.ends_with("Pool")};
  const auto auto_pad = node.attribute<std::string>("auto_pad", "NOTSET");
  if (auto_pad == "SAME_UPPER") {
    sliding.padding = Sliding::Padding::kSameUpper;
  } else if (auto_pad == "SAME_LOWER") {
    sliding.padding = Sliding::Padding::kSameLower;
  } else if (auto_pad == "NOTSET" || auto_pad.empty()) {
    const auto pads = read_list(node, "pads", 2 * axes, 0);
    sliding.before = part("pads", std::span(pads).first(axes), 0);
    sliding.after = part("pads", std::span(pads).last(axes), 0);
  } else {
    require(auto_pad == "VALID", "its auto_pad is '{}'", auto_pad);
  }
  return sliding;
}

int64_t reach(const WindowShape& shape, Axis axis) {
  return (shape.kernel.*axis - 1) * shape.dilation.*axis + 1;
}

Dim output_size(const Sliding& sliding, const WindowShape& shape, Axis axis, const Dim& input) {
  const int64_t stride = shape.stride.*axis;
  if (sliding.padding != Sliding::Padding::kExplicit) {
    return (input + (stride - 1)).floor_div(stride);
  }
  const Dim slack = input + (sliding.before.*axis + sliding.after.*axis - reach(shape, axis));
  if (sliding.pools && slack.is_number() && slack.number() < 0) {
    return slack.number() / stride + 1;
  }
  if (!sliding.ceil_mode || stride == 1) return slack.floor_div(stride) + 1;
  if (!input.is_number()) return Dim::unknown();
  // The window that rounding up adds must start before the padding at the end.
  const Dim last = (slack + (stride - 1)).floor_div(stride);
  return last + (last.number() * stride < input.number() + sliding.before.*axis ? 1 : 0);
}

// As on the CPU provider, a convolution may read only padding, and a pool may give nothing.
void require_room(const Sliding& sliding, const Shape& input, const Dim& size, const Dim& output,
                  int64_t span) {
  const bool too_few = output.is_number() && output.number() < (sliding.pools ? 0 : 1);
  if (too_few || (sliding.pools && size.equals(0) && !input[0].equals(0))) {
    fail(ErrorCode::kInvalidArgument, "the input {} is too small for a window that spans {}",
         describe(input), span);
  }
}

}  // namespace

Size2 to_size2(std::span<const int64_t> sizes, int64_t missing) {
  return {sizes.size() == 2 ? sizes.front() : missing, sizes.empty() ? missing : sizes.back()};
}

Sliding Sliding::import(const OnnxNode& node, std::span<const int64_t> kernel, WindowShape& shape) {
  if (kernel.size() != 1 && kernel.size() != 2) decline("its window has {} axes", kernel.size());
  return read_axes(node, kernel, 0, kernel.size(), kMaxAttribute, shape);
}

void check_same_padding(const OnnxNode& node, const Sizes& kernel) {
  if (!node.attribute<std::string>("auto_pad", "").starts_with("SAME")) return;
  const Sizes strides = node.attribute("strides", Sizes{});
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    // The padding is then negative, which ONNX Runtime takes for cropping and others for none.
    if (strides[axis] - 1 > std::max<int64_t>(axis < kernel.size() ? kernel[axis] : 1, 1)) {
      decline("runtimes disagree on SAME padding with a stride so far beyond the window");
    }
  }
}

std::vector<Windows> place_windows(const OnnxNode& node, const Sizes& kernel, const Sizes& input,
                                   Sizes* padded_sizes) {
  require(!kernel.empty() && input.size() == 2 + kernel.size(), "the input {} should have {} axes",
          input, 2 + kernel.size());
  std::vector<Windows> windows;
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    WindowShape shape;
    const Sliding sliding = read_axes(node, kernel, axis, 1, kMaxRoutineAttribute, shape);
    const int64_t size = input[2 + axis];
    const WindowExtent extent = sliding.extent(shape, std::array<int64_t, 3>{1, 1, size});
    require_room(sliding, {input.begin(), input.end()}, size, extent.output.x,
                 reach(shape, &Size2::x));
    windows.push_back({.count = extent.output.x,
                       .first = -extent.padding_before.x,
                       .hop = shape.stride.x,
                       .step = shape.dilation.x,
                       .taps = shape.kernel.x});
    if (padded_sizes != nullptr) {
      padded_sizes->push_back(extent.padding_before.x + size + extent.padding_after.x);
    }
  }
  return windows;
}

Shape Sliding::output_shape(const WindowShape& shape, const Shape& input, Dim channels) const {
  if (input.size() != 2 + spatial_axes) {
    fail(ErrorCode::kInvalidArgument, "the input {} should have {} axes", describe(input),
         2 + spatial_axes);
  }
  Shape output{input[0], channels};
  for (const Axis axis : std::span(kAxes).last(spatial_axes)) {
    const Dim& size = input[output.size()];
    output.push_back(output_size(*this, shape, axis, size));
    require_room(*this, input, size, output.back(), reach(shape, axis));
  }
  return output;
}

WindowExtent Sliding::extent(const WindowShape& shape, std::span<const int64_t> input) const {
  WindowExtent extent{.images = input[0],
                      .input = to_size2(input.subspan(2), 1),
                      .padding_before = before,
                      .padding_after = after};
  for (const Axis axis : kAxes) {
    extent.output.*axis = output_size(*this, shape, axis, extent.input.*axis).number();
    if (padding == Padding::kExplicit) continue;
    const int64_t total = std::max<int64_t>(0, (extent.output.*axis - 1) * shape.stride.*axis +
                                                   reach(shape, axis) - extent.input.*axis);
    extent.padding_before.*axis = (total + (padding == Padding::kSameLower ? 1 : 0)) / 2;
    extent.padding_after.*axis = total - extent.padding_before.*axis;
  }
  return extent;
}

}  // namespace vulkite
