#include "ops/sliding.h"

#include <array>

#include "ops/importer.h"

namespace vulkite {
namespace {

// Keeps every coordinate that a kernel forms within 32 bits.
constexpr int64_t kMaxAttribute = int64_t{1} << 15U;

using Axis = int64_t Size2::*;
constexpr std::array<Axis, 2> kAxes{&Size2::y, &Size2::x};

void check_list(const char* name, std::span<const int64_t> values, size_t count, int64_t least) {
  if (values.size() != count) decline("{} has {} entries, not {}", name, values.size(), count);
  for (const int64_t value : values) {
    if (value < least || value > kMaxAttribute) {
      decline("{} has {}, outside [{}, {}]", name, value, least, kMaxAttribute);
    }
  }
}

std::vector<int64_t> read_list(const OnnxNode& node, const char* name, size_t count,
                               int64_t least) {
  auto values = node.attribute(name, std::vector<int64_t>{});
  if (values.empty()) values.assign(count, least);
  check_list(name, values, count, least);
  return values;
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
  if (sliding.first_may_overhang && slack.is_number() && slack.number() < 0) {
    return slack.number() / stride + 1;
  }
  if (!sliding.ceil_mode || stride == 1) return slack.floor_div(stride) + 1;
  if (!input.is_number()) return Dim::unknown();
  // The window that rounding up adds must start before the padding at the end.
  const Dim last = (slack + (stride - 1)).floor_div(stride);
  return last + (last.number() * stride < input.number() + sliding.before.*axis ? 1 : 0);
}

}  // namespace

Size2 to_size2(std::span<const int64_t> sizes, int64_t missing) {
  return {sizes.size() == 2 ? sizes.front() : missing, sizes.empty() ? missing : sizes.back()};
}

Sliding Sliding::import(const OnnxNode& node, std::span<const int64_t> kernel, WindowShape& shape) {
  const size_t axes = kernel.size();
  if (axes != 1 && axes != 2) decline("its window has {} axes; 1 and 2 are supported", axes);
  check_list("kernel_shape", kernel, axes, 1);
  shape.kernel = to_size2(kernel, 1);
  shape.stride = to_size2(read_list(node, "strides", axes, 1), 1);
  shape.dilation = to_size2(read_list(node, "dilations", axes, 1), 1);

  Sliding sliding{.spatial_axes = axes, .ceil_mode = node.attribute<int64_t>("ceil_mode", 0) != 0};
  const auto auto_pad = node.attribute<std::string>("auto_pad", "NOTSET");
  if (auto_pad == "SAME_UPPER") {
    sliding.padding = Padding::kSameUpper;
  } else if (auto_pad == "SAME_LOWER") {
    sliding.padding = Padding::kSameLower;
  } else if (auto_pad == "NOTSET" || auto_pad.empty()) {
    const auto pads = read_list(node, "pads", 2 * axes, 0);
    sliding.before = to_size2(std::span(pads).first(axes), 0);
    sliding.after = to_size2(std::span(pads).last(axes), 0);
  } else if (auto_pad != "VALID") {
    decline("its auto_pad is '{}'", auto_pad);
  }
  // SAME padding is then negative, which ONNX Runtime takes for cropping and others for none.
  if (sliding.padding != Padding::kExplicit &&
      std::max(shape.stride.y - shape.kernel.y, shape.stride.x - shape.kernel.x) > 1) {
    decline("runtimes disagree on SAME padding with a stride so far beyond the window");
  }
  return sliding;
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
    if (size.equals(0) || (output.back().is_number() && output.back().number() < 1)) {
      fail(ErrorCode::kInvalidArgument, "the input {} is too small for a window that spans {}",
           describe(input), reach(shape, axis));
    }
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
