#include "ops/pad.h"

#include <array>

#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
#include "kernels/pad.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

constexpr int64_t kMaxPad = int64_t{1} << 30U;

// Gives every axis its pads.
Pad spread_pads(size_t rank, const std::optional<Sizes>& named_axes,
                const std::optional<Sizes>& given_pads) {
  const Sizes axes = named_axes.value_or(axes_between(0, rank));
  const Sizes pads = given_pads.value_or(Sizes{});
  require(rank > 0, "its input is a scalar");
  require(pads.size() == 2 * axes.size(), "it does not have two pads an axis");
  require(std::ranges::all_of(pads, [](int64_t pad) { return pad >= -kMaxPad && pad <= kMaxPad; }),
          "a pad is beyond {}", kMaxPad);
  Pad pad;
  pad.before = pad.after = Sizes(rank);
  for (size_t index = 0; index < axes.size(); ++index) {
    const size_t axis = resolve_axis(axes[index], rank);
    pad.before[axis] = pads[index];
    pad.after[axis] = pads[axes.size() + index];
  }
  return pad;
}

Value& import_pad(Importer& importer) {
  const OnnxNode& node = importer.node();
  if (node.attribute<std::string>("mode", "constant") != "constant")
    decline("it repeats its input");
  Value& input = importer.tensor(0);
  Pad pad = spread_pads(input.rank(), importer.list("axes", 3), importer.list("pads", 1));
  pad.fill = importer.scalar(2, node.attribute("value", 0.0F));
  return importer.add(std::move(pad), {&input});
}

Array pad_by_repeating(const Array& x, size_t axis, int64_t before, int64_t after,
                       const std::string& mode) {
  if (before + after == 0) return x;
  const int64_t size = x.shape[axis];
  require(size > (mode == "reflect" ? std::max(before, after) : 0),
          "axis {} has {} entries, too few to pad in the mode '{}'", axis, size, mode);
  Array indices = iota(*x.program, before + size + after) - before;
  if (mode == "edge") return take(x, axis, clamp(indices, 0, size - 1));
  if (mode == "wrap") return take(x, axis, apply(Function::kModulo, {indices, size}));
  indices = apply(Function::kAbs, {indices});
  return take(x, axis, minimum(indices, 2 * (size - 1) - indices));
}

Arrays pad_array(const Call& call) {
  const std::string mode = call.choice("mode", {"constant", "edge", "reflect", "wrap"});
  const Array fill = call.has(2) ? call.scalar(2) : Array(call.real("value", 0));
  Array x = call[0];
  const Pad pads = spread_pads(x.rank(), call.list("axes", 3), call.list("pads", 1));
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const int64_t before = std::max<int64_t>(pads.before[axis], 0);
    const int64_t after = std::max<int64_t>(pads.after[axis], 0);
    const int64_t size = x.shape[axis] + pads.before[axis] + pads.after[axis];
    const int64_t cropped = before - pads.before[axis];
    x = mode == "constant" ? slice(pad(x, axis, before, after, fill), axis, cropped, size)
                           : pad_by_repeating(slice(x, axis, cropped, size - before - after), axis,
                                              before, after, mode);
  }
  return {x};
}

constexpr auto kPadOps = std::to_array<OpDef>({{"Pad", pad_array, 2, import_pad}});

}  // namespace

Fact Pad::infer(std::span<const Fact> inputs) const {
  Shape shape = inputs[0].shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = shape[axis] + (before[axis] + after[axis]);
    if (shape[axis].is_number() && shape[axis].number() < 0) {
      fail(ErrorCode::kInvalidArgument, "it crops more of axis {} than the input {} has", axis,
           describe(inputs[0].shape));
    }
  }
  return {.shape = std::move(shape)};
}

Tensor Pad::lower(const Lowering& lowering) const {
  Tensor output = lowering.add_output();
  add_pad(lowering.program, lowering.inputs[0], before, fill, output);
  return output;
}

std::span<const OpDef> pad_ops() { return kPadOps; }

}  // namespace vulkite
