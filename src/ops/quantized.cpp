// Operators on quantised tensors, whose real values are (q - zero point) * scale.

#include <array>

#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
#include "kernels/array/matmul.h"
#include "ops/convolve.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using enum Function;

// A scale or zero point: one in all, one for each place on `axis`, or one for each block of it.
Array parameter(const Call& call, size_t index) {
  if (!call.has(index)) return 0;
  const Array& x = call[0];
  const Array& values = call[index];
  const int64_t block = call.integer("block_size", 0);
  if (values.count() == 1 && block == 0) return reshape(values, {});
  const size_t axis = call.axis(1);
  if (block <= 0) {
    require_shape(values, {x.shape[axis]}, call.node.inputs[index].name);
    return along(values, axis, x.rank());
  }
  const int64_t blocks = x.shape[axis] / block + (x.shape[axis] % block != 0 ? 1 : 0);
  require_shape(values, spliced(x.shape, axis, 1, {blocks}), call.node.inputs[index].name);
  return take(values, axis, iota(call.program, x.shape[axis]) / block);
}

void check_quantize(const OnnxNode& node) {
  check_floats(node);
  const auto precision = static_cast<ElementType>(node.attribute<int64_t>("precision", 0));
  if (precision != ElementType::kUndefined && precision != ElementType::kFloat32) {
    decline("it divides in {}", element_name(precision));
  }
}

Arrays quantize(const Call& call) {
  return {quantized(call[0], parameter(call, 1), parameter(call, 2), call.output_type())};
}

Arrays dequantize(const Call& call) {
  return {dequantized(call[0], parameter(call, 1), parameter(call, 2), call.output_type())};
}

Arrays quantize_dynamically(const Call& call) {
  const Array all = flatten(call[0]);
  const Array low = minimum(reshape(reduce(kMin, all, {0}), {}), 0);
  const Array span = maximum(reshape(reduce(kMax, all, {0}), {}), 0) - low;
  const Array scale = select(equal(span, 0), 1, span / 255);
  const Array zero_point = quantized(0 - low, scale, 0, ElementType::kUint8);
  return {quantized(call[0], scale, zero_point, ElementType::kUint8), scale, zero_point};
}

// A list, of scales or zero points, lies along the axis that is `axes_after` from the last.
Array spread(const Call& call, size_t index, size_t axes_after) {
  if (!call.has(index)) return 0;
  const Array& values = call[index];
  if (values.count() == 1) return reshape(values, {});
  return values.rank() == 1 ? along(values, 0, 1 + axes_after) : values;
}

Array centred(const Array& x, const Array& zero_point) {
  return apply(kSubtract, {x, broadcast_to(zero_point, x.shape)}, ElementType::kInt16);
}

// These two take the indices of the operands, each followed by that of its zero point.
Array integer_product(const Call& call, std::array<size_t, 4> inputs) {
  const Array a = centred(call[inputs[0]], spread(call, inputs[1], 1));
  const Array& b = call[inputs[2]];
  const Array zero_points = spread(call, inputs[3], 0);
  if (a.rank() > 1 && b.rank() > 1 && zero_points.rank() < 2) {
    return matmul_centring(a, b, zero_points);
  }
  return matmul(a, centred(b, zero_points));
}

Array integer_conv(const Call& call, std::array<size_t, 4> inputs) {
  const Array& weights = call[inputs[2]];
  return convolve(
      call.node, centred(call[inputs[0]], call.has(inputs[1]) ? call.scalar(inputs[1]) : 0),
      centred(weights, spread(call, inputs[3], std::max<size_t>(weights.rank(), 1) - 1)));
}

Arrays matmul_integer(const Call& call) { return {integer_product(call, {0, 2, 1, 3})}; }

Arrays conv_integer(const Call& call) { return {integer_conv(call, {0, 2, 1, 3})}; }

Arrays requantize(const Call& call, const Array& sums, const Array& scale) {
  const Array factor = broadcast_to(scale / call.scalar(6), sums.shape);
  return {quantized(sums * factor, 1.0F, call.scalar(7), call.output_type())};
}

Arrays linear_matmul(const Call& call) {
  return requantize(call, integer_product(call, {0, 2, 3, 5}),
                    spread(call, 1, 1) * spread(call, 4, 0));
}

Arrays linear_conv(const Call& call) {
  const Array sums = add_bias(call, 8, integer_conv(call, {0, 2, 3, 5}));
  return requantize(call, sums, call.scalar(1) * spread(call, 4, sums.rank() - 2));
}

constexpr auto kQuantizedOps = std::to_array<OpDef>({
    {.name = "ConvInteger", .routine = conv_integer, .check = check_conv<1>},
    {"DequantizeLinear", dequantize},
    {"DynamicQuantizeLinear", quantize_dynamically},
    {"MatMulInteger", matmul_integer},
    {.name = "QLinearConv", .routine = linear_conv, .check = check_conv<3>},
    {"QLinearMatMul", linear_matmul},
    {.name = "QuantizeLinear", .routine = quantize, .check = check_quantize},
});

}  // namespace

std::span<const OpDef> quantized_ops() { return kQuantizedOps; }

}  // namespace vulkite
