#include "ops/reduce.h"

#include <array>
#include <set>

#include "ops/op_def.h"

namespace vulkite {
namespace {

template <Reduction kReduction>
Value& import_global_pool(Importer& importer) {
  Value& input = importer.tensor(0);
  if (input.rank() < 3) decline("its input has no spatial axes");
  return importer.add(Reduce(kReduction, {2, input.rank()}, true), {&input});
}

Value& import_reduce_mean(Importer& importer) {
  const OnnxNode& node = importer.node();
  Value& input = importer.tensor(0);
  std::set<size_t> axes;
  for (const int64_t axis : importer.list("axes", 1).value_or(std::vector<int64_t>{})) {
    axes.insert(resolve_axis(axis, input.rank()));
  }
  AxisRange range{0, input.rank()};
  if (!axes.empty()) {
    range = {*axes.begin(), *axes.rbegin() + 1};
    if (range.end - range.first != axes.size()) decline("its axes are not adjacent");
  } else if (node.attribute<int64_t>("noop_with_empty_axes", 0) != 0) {
    return input;
  }
  const bool keeps_axes = node.attribute<int64_t>("keepdims", 1) != 0;
  return importer.add(Reduce(Reduction::kMean, range, keeps_axes), {&input});
}

constexpr auto kOps = std::to_array<OpDef>({
    {.name = "GlobalAveragePool", .import = import_global_pool<Reduction::kMean>},
    {.name = "GlobalMaxPool", .import = import_global_pool<Reduction::kMax>},
    {.name = "ReduceMean", .import = import_reduce_mean},
});

}  // namespace

ReducedView AxisRange::view(std::span<const int64_t> shape) const {
  return {.outer = element_count(shape.first(first)),
          .rows = element_count(shape.subspan(first, end - first)),
          .inner = element_count(shape.subspan(end))};
}

Fact Reduce::infer(std::span<const Fact> inputs) const {
  Shape shape;
  for (size_t axis = 0; axis < inputs[0].shape.size(); ++axis) {
    if (axis < axes.first || axis >= axes.end) {
      shape.push_back(inputs[0].shape[axis]);
    } else if (keeps_axes) {
      shape.emplace_back(1);
    }
  }
  return {.shape = std::move(shape)};
}

Primitive::Layouts Reduce::choose_layouts(const Node& node) {
  const Layout layout = is_over_image(*node.inputs[0]) ? node.inputs[0]->layout : Layout::kRowMajor;
  return {.output = layout, .inputs = {layout}};
}

Tensor Reduce::lower(const Lowering& lowering) const {
  const Tensor& input = lowering.inputs[0];
  ReducedView view = axes.view(input.shape);
  if (input.layout == Layout::kChannelsLast) {
    view = {.outer = input.shape[0], .rows = view.rows, .inner = input.padded_size(1)};
  }
  Tensor output = lowering.add_output();
  add_reduce(lowering.program, reduction, view, input, output);
  return output;
}

std::span<const OpDef> reduce_ops() { return kOps; }

}  // namespace vulkite
