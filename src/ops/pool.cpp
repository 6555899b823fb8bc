#include "kernels/pool.h"

#include <array>

#include "kernels/array/gather.h"
#include "ops/op_def.h"
#include "ops/primitive.h"
#include "ops/sliding.h"

namespace vulkite {
namespace {

struct Pool : Primitive {
  Fact infer(std::span<const Fact> inputs) const override {
    const Shape& input = inputs[0].shape;
    return {.shape = sliding.output_shape(shape, input, input.size() > 1 ? input[1] : 0)};
  }

  Layouts choose_layouts(const Node& /*node*/) override {
    return {.output = Layout::kChannelsLast, .inputs = {Layout::kChannelsLast}};
  }

  Tensor lower(const Lowering& lowering) const override {
    const Tensor& input = lowering.inputs[0];
    WindowShape sized = shape;
    sized.input_channels = sized.output_channels = input.shape[1];
    Tensor output = lowering.add_output();
    add_pool(lowering.program, pooling, sized, sliding.extent(shape, input.shape), input, output);
    return output;
  }

  Pooling pooling = Pooling::kMax;
  WindowShape shape;
  Sliding sliding;
};

Value& add_pool_node(Importer& importer, Pooling pooling) {
  const auto kernel = importer.node().attribute("kernel_shape", std::vector<int64_t>{});
  Pool pool;
  pool.pooling = pooling;
  pool.sliding = Sliding::import(importer.node(), kernel, pool.shape);
  return importer.add(std::move(pool), {&importer.tensor(0, 2 + kernel.size())});
}

Value& import_max_pool(Importer& importer) { return add_pool_node(importer, Pooling::kMax); }

Value& import_average_pool(Importer& importer) {
  const bool counts_padding = importer.node().attribute<int64_t>("count_include_pad", 0) != 0;
  return add_pool_node(importer, counts_padding ? Pooling::kAverageWithPadding : Pooling::kAverage);
}

void check_pool(const OnnxNode& node) {
  const Sizes kernel = node.attribute("kernel_shape", Sizes{});
  check_same_padding(node, kernel);
  const Sizes pads = read_list(node, "pads", 2 * kernel.size(), 0);
  for (size_t index = 0; index < pads.size(); ++index) {
    if (pads[index] >= kernel[index % kernel.size()]) decline("a pad is as large as its window");
  }
  const Sizes dilations = read_list(node, "dilations", kernel.size(), 1);
  if (node.attribute<std::string>("auto_pad", "").starts_with("SAME") &&
      dilations != Sizes(kernel.size(), 1)) {
    decline("runtimes disagree on dilation with SAME padding");
  }
}

std::vector<Windows> windows_of(const Call& call, Sizes* padded_sizes = nullptr) {
  return place_windows(call.node, call.node.attribute("kernel_shape", Sizes{}), call[0].shape,
                       padded_sizes);
}

// Over the last axes of x, one at a time.
Array sum_windows(Array x, std::span<const Windows> windows) {
  size_t axis = x.rank() - windows.size();
  for (const Windows& each : windows) x = fold_windows(Function::kAdd, x, axis++, each);
  return x;
}

Arrays average_pool(const Call& call) {
  Sizes counted;
  std::vector<Windows> windows = windows_of(call, &counted);
  const Array total = sum_windows(call[0], windows);
  if (call.flag("count_include_pad")) {
    for (Windows& each : windows) each.first = 0;
  } else {
    counted = spliced(call[0].shape, 0, 2, {});
  }
  return {total / sum_windows(filled(call.program, total.type, counted, 1), windows)};
}

Arrays lp_pool(const Call& call) {
  const int64_t p = call.integer("p", 2);
  const Array powers = apply(Function::kPower, {apply(Function::kAbs, {call[0]}), p});
  return {apply(Function::kPower,
                {sum_windows(powers, windows_of(call)), 1.0 / static_cast<double>(p)})};
}

// The last axis goes first, so that of equal maxima the first in row-major order wins.
Arrays max_pool(const Call& call) {
  const std::vector<Windows> windows = windows_of(call);
  Array x = call[0];
  Array numbering(&call.program, ElementType::kInt32, x.shape);
  if (call.flag("storage_order")) {
    for (size_t axis = 2; axis < x.rank(); ++axis) {
      numbering.strides[axis] = count_between(x.shape, 2, axis);
    }
  }
  Array indices = places(numbering);
  for (size_t axis = x.rank(); axis-- > 2;) {
    indices = label_windows(Function::kMax, x, indices, axis, windows[axis - 2]);
    x = fold_windows(Function::kMax, x, axis, windows[axis - 2]);
  }
  return {x, indices};
}

Arrays max_unpool(const Call& call) {
  const Array& x = call[0];
  const Sizes kernel = call.node.attribute("kernel_shape", Sizes{});
  const size_t axes = kernel.size();
  require(x.rank() == 2 + axes, "its input should have {} axes", 2 + axes);
  require_shape(call[1], x.shape, "its list of indices");
  const Sizes strides = read_list(call.node, "strides", axes, 1);
  const Sizes pads = read_list(call.node, "pads", 2 * axes, 0);
  Sizes shape = x.shape;
  for (size_t axis = 0; axis < axes; ++axis) {
    shape[2 + axis] =
        (shape[2 + axis] - 1) * strides[axis] + kernel[axis] - pads[axis] - pads[axes + axis];
  }
  if (call.has(2)) shape = call.integers(2);
  const Array zeros = flatten(filled(call.program, x.type, shape, 0));
  require_within(call[1], 0, zeros.count() - 1, "index {} is outside the output");
  return {reshape(
      scatter(Function::kReplace, unsqueeze(zeros, 1), flatten(call[1]), unsqueeze(flatten(x), 1)),
      shape)};
}

constexpr auto kPoolOps = std::to_array<OpDef>({
    {"AveragePool", average_pool, 7, import_average_pool, check_pool},
    {.name = "LpPool", .routine = lp_pool, .first_version = 2, .check = check_pool},
    {"MaxPool", max_pool, 1, import_max_pool, check_pool},
    {"MaxUnpool", max_unpool},
});

}  // namespace

std::span<const OpDef> pool_ops() { return kPoolOps; }

}  // namespace vulkite
