#include "ops/reduce.h"

#include <array>
#include <limits>
#include <set>

#include "kernels/array/extremes.h"
#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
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

using enum Function;
using Reducer = Array (*)(const Array&, const Sizes&);

template <Function kFunction>
Array folded(const Array& x, const Sizes& axes) {
  return reduce(kFunction, x, axes);
}

Array l1_norm(const Array& x, const Sizes& axes) { return sum(apply(kAbs, {x}), axes); }
Array sum_of_squares(const Array& x, const Sizes& axes) { return sum(x * x, axes); }
Array l2_norm(const Array& x, const Sizes& axes) { return apply(kSqrt, {sum_of_squares(x, axes)}); }
Array log_of_sum(const Array& x, const Sizes& axes) { return apply(kLog, {sum(x, axes)}); }

Array log_of_sum_of_exp(const Array& x, const Sizes& axes) {
  const Array peak = reduce(kMax, x, axes);
  const Array shift = select(apply(kAbs, {peak}) < std::numeric_limits<float>::infinity(), peak, 0);
  return log_of_sum(apply(kExp, {x - shift}), axes) + shift;
}

Array kept_or_dropped(const Call& call, const Array& result, const Sizes& axes) {
  if (call.flag("keepdims", true)) return result;
  Sizes shape = result.shape;
  for (const int64_t axis : axes) shape[result.axis(axis)] = -1;
  std::erase(shape, -1);
  return reshape(result, shape);
}

template <Reducer kReducer, bool kSums = true>
Arrays reduce_axes(const Call& call) {
  Sizes axes = call.list("axes", 1).value_or(Sizes{});
  if (axes.empty() && !call.flag("noop_with_empty_axes")) axes = axes_between(0, call[0].rank());
  const ElementType type = call[0].type;
  if (type != ElementType::kInt32 || !kSums)
    return {kept_or_dropped(call, kReducer(call[0], axes), axes)};
  // As on the CPU provider, these are summed in more bits, and then saturate.
  const Array total = kReducer(cast(call[0], ElementType::kInt64), axes);
  return {kept_or_dropped(call, clamp(total, INT32_MIN, INT32_MAX), axes)};
}

template <Reducer kReducer>
Arrays global_pool(const Call& call) {
  require(call[0].rank() > 2, "its input has no spatial axes");
  return {kReducer(call[0], axes_between(2, call[0].rank()))};
}

Arrays global_lp_pool(const Call& call) {
  const int64_t p = call.integer("p", 2);
  const Array powers = apply(kPower, {apply(kAbs, {call[0]}), p});
  return {
      apply(kPower, {sum(powers, axes_between(2, powers.rank())), 1.0 / static_cast<double>(p)})};
}

template <Function kFunction>
Arrays index_of_extreme(const Call& call) {
  const size_t axis = call.axis(0);
  const Array index = find_extremes(call[0], axis,
                                    {.least = kFunction == kMin,
                                     .last_of_equals = call.flag("select_last_index"),
                                     .skips_nans = true});  // as the CPU provider does
  return {kept_or_dropped(call, index, {static_cast<int64_t>(axis)})};
}

template <Function kFunction>
Arrays cumulative(const Call& call) {
  const size_t axis = call[0].axis(call.integer(1));
  const bool backwards = call.flag("reverse");
  Array x = backwards ? reverse(call[0], axis) : call[0];
  if (call.flag("exclusive")) {
    x = slice(pad(x, axis, 1, 0, kFunction == kMultiply), axis, 0, x.shape[axis]);
  }
  x = scan(kFunction, x, axis);
  return {backwards ? reverse(x, axis) : x};
}

constexpr auto kReduceOps = std::to_array<OpDef>({
    {"ArgMax", index_of_extreme<kMax>},
    {"ArgMin", index_of_extreme<kMin>},
    {"CumProd", cumulative<kMultiply>},
    {"CumSum", cumulative<kAdd>},
    {"GlobalAveragePool", global_pool<mean>, 1, import_global_pool<Reduction::kMean>},
    {"GlobalLpPool", global_lp_pool, 2},
    {"GlobalMaxPool", global_pool<folded<kMax>>, 1, import_global_pool<Reduction::kMax>},
    {"ReduceL1", reduce_axes<l1_norm>},
    {.name = "ReduceL2", .routine = reduce_axes<l2_norm>, .check = check_floats},
    {.name = "ReduceLogSum", .routine = reduce_axes<log_of_sum>, .check = check_floats},
    {.name = "ReduceLogSumExp", .routine = reduce_axes<log_of_sum_of_exp>, .check = check_floats},
    {"ReduceMax", reduce_axes<folded<kMax>, false>},
    {"ReduceMean", reduce_axes<mean>, 1, import_reduce_mean},
    {"ReduceMin", reduce_axes<folded<kMin>, false>},
    {"ReduceProd", reduce_axes<folded<kMultiply>, false>},
    {"ReduceSum", reduce_axes<sum>},
    {"ReduceSumSquare", reduce_axes<sum_of_squares>},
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

std::span<const OpDef> reduce_ops() { return kReduceOps; }

}  // namespace vulkite
