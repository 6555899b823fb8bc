#include "ops/pad.h"

#include <array>
#include <numeric>

#include "kernels/pad.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

constexpr int64_t kMaxPad = int64_t{1} << 30U;

Value& import_pad(Importer& importer) {
  const OnnxNode& node = importer.node();
  const auto mode = node.attribute<std::string>("mode", "constant");
  if (mode != "constant") decline("its mode is '{}', not 'constant'", mode);
  Value& input = importer.tensor(0);
  if (input.rank() == 0) decline("its input is a scalar");
  std::vector<int64_t> all_axes(input.rank());
  std::iota(all_axes.begin(), all_axes.end(), 0);
  const auto axes = importer.list("axes", 3).value_or(all_axes);
  const auto pads = importer.list("pads", 1).value_or(std::vector<int64_t>{});
  if (pads.size() != 2 * axes.size()) decline("it does not have two pads an axis");
  if (std::ranges::any_of(pads, [](int64_t pad) { return pad < -kMaxPad || pad > kMaxPad; })) {
    decline("a pad is beyond {}", kMaxPad);
  }

  Pad pad;
  pad.before = pad.after = std::vector<int64_t>(input.rank());
  for (size_t index = 0; index < axes.size(); ++index) {
    const size_t axis = resolve_axis(axes[index], input.rank());
    pad.before[axis] = pads[index];
    pad.after[axis] = pads[axes.size() + index];
  }
  pad.fill = importer.scalar(2, node.attribute("value", 0.0F));
  return importer.add(std::move(pad), {&input});
}

constexpr auto kOps =
    std::to_array<OpDef>({{.name = "Pad", .first_version = 2, .import = import_pad}});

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

std::span<const OpDef> pad_ops() { return kOps; }

}  // namespace vulkite
