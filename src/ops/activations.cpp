// Operators of one tensor that work element by element.

#include <array>
#include <limits>

#include "ops/elementwise.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using Op = Step::Op;

constexpr Step kTimesInput{.op = Op::kMultiply, .operand = Step::Operand::kSaved};

Value& add_chain(Importer& importer, Chain chain) {
  return importer.add(Elementwise(std::move(chain)), {&importer.tensor(0)});
}

template <Op kOp>
Value& import_plain(Importer& importer) {
  return add_chain(importer, {{.op = kOp}});
}

Value& import_clip(Importer& importer) {
  // A bound that is left out is the type's finite limit, not infinity.
  const float limit = importer.tensor(0).type == ElementType::kFloat16
                          ? 65504.0F
                          : std::numeric_limits<float>::max();
  const OnnxNode& node = importer.node();
  return add_chain(importer, {{.op = Op::kClip,
                               .a = importer.scalar(1, node.attribute("min", -limit)),
                               .b = importer.scalar(2, node.attribute("max", limit))}});
}

Value& import_leaky_relu(Importer& importer) {
  return add_chain(importer,
                   {{.op = Op::kLeakyRelu, .a = importer.node().attribute("alpha", 0.01F)}});
}

Value& import_hard_sigmoid(Importer& importer) {
  const OnnxNode& node = importer.node();
  return add_chain(importer, {{.op = Op::kHardSigmoid,
                               .a = node.attribute("alpha", 0.2F),
                               .b = node.attribute("beta", 0.5F)}});
}

Value& import_hard_swish(Importer& importer) {
  return add_chain(importer, {{.op = Op::kHardSigmoid, .a = 1.0F / 6, .b = 0.5F}, kTimesInput});
}

Value& import_swish(Importer& importer) {
  const Step scale{.op = Op::kMultiply, .a = importer.node().attribute("alpha", 1.0F)};
  return add_chain(importer, {scale, {.op = Op::kSigmoid}, kTimesInput});
}

Value& import_cast(Importer& importer) {
  Value& input = importer.tensor(0);
  const auto type = static_cast<ElementType>(importer.node().attribute<int64_t>("to", 0));
  if (!is_float(type)) decline("it casts to {}", element_name(type));
  if (type == input.type) return input;
  return importer.add(Elementwise({}, type == ElementType::kFloat16), {&input}, type);
}

Value& import_identity(Importer& importer) { return importer.tensor(0); }

Value& import_dropout(Importer& importer) {
  const OnnxNode& node = importer.node();
  if (node.has_input(2)) {
    const auto& training = node.inputs[2].constant;
    if (!training || training->size() != 1 || training->front() != std::byte{0}) {
      decline("it may be in training mode");
    }
  }
  const float ratio = importer.scalar(1, 0);
  if (ratio < 0 || ratio >= 1) decline("its ratio is outside [0, 1)");
  return importer.tensor(0);
}

constexpr auto kOps = std::to_array<OpDef>({
    {.name = "Cast", .first_version = 6, .import = import_cast},
    {.name = "Clip", .first_version = 6, .import = import_clip},
    {.name = "Dropout", .first_version = 7, .import = import_dropout},
    {.name = "HardSigmoid", .first_version = 6, .import = import_hard_sigmoid},
    {.name = "HardSwish", .first_version = 14, .import = import_hard_swish},
    {.name = "Identity", .import = import_identity},
    {.name = "LeakyRelu", .first_version = 6, .import = import_leaky_relu},
    {.name = "Relu", .first_version = 6, .import = import_plain<Op::kAtLeast>},
    {.name = "Sigmoid", .first_version = 6, .import = import_plain<Op::kSigmoid>},
    {.name = "Swish", .first_version = 24, .import = import_swish},
    {.name = "Tanh", .first_version = 6, .import = import_plain<Op::kTanh>},
});

}  // namespace

std::span<const OpDef> activation_ops() { return kOps; }

}  // namespace vulkite
