// Activations, which work element by element.

#include <array>
#include <limits>
#include <numbers>

#include "ops/block_quantized.h"
#include "ops/elementwise.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using Op = Step::Op;

constexpr Step kTimesInput{.op = Op::kMultiply, .operand = Step::Operand::kSaved};

// Operators that are a chain, whatever the rank.
using ChainMaker = Chain (*)(const OnnxNode&);

template <ChainMaker kMake>
Value& import_chain(Importer& importer) {
  return importer.add(Elementwise(kMake(importer.node())), {&importer.tensor(0)});
}

template <ChainMaker kMake>
Arrays run_chain(const Call& call) {
  return {apply_chain(kMake(call.node), call[0])};
}

template <ChainMaker kMake>
constexpr OpDef chain_op(std::string_view name, int first_version) {
  return {name, run_chain<kMake>, first_version, import_chain<kMake>, check_floats};
}

template <Op kOp, int kImmediate = 0>
Chain one_step(const OnnxNode& /*node*/) {
  return {{.op = kOp, .a = kImmediate}};
}

Chain leaky_relu(const OnnxNode& node) {
  return {{.op = Op::kLeakyRelu, .a = node.attribute("alpha", 0.01F)}};
}

Chain hard_sigmoid(const OnnxNode& node) {
  return {{.op = Op::kHardSigmoid,
           .a = node.attribute("alpha", 0.2F),
           .b = node.attribute("beta", 0.5F)}};
}

Chain hard_swish(const OnnxNode& /*node*/) {
  return {{.op = Op::kHardSigmoid, .a = 1.0F / 6, .b = 0.5F}, kTimesInput};
}

Chain swish(const OnnxNode& node) {
  return {
      {.op = Op::kMultiply, .a = node.attribute("alpha", 1.0F)}, {.op = Op::kSigmoid}, kTimesInput};
}

Chain gelu(const OnnxNode& node) {
  const auto approximation = node.attribute<std::string>("approximate", "none");
  if (approximation == "none") {
    return {{.op = Op::kMultiply, .a = std::numbers::sqrt2_v<float> / 2},
            {.op = Op::kErf},
            {.op = Op::kAdd, .a = 1},
            {.op = Op::kMultiply, .a = 0.5F},
            kTimesInput};
  }
  require(approximation == "tanh", "its approximation is '{}'", approximation);
  // (1 + tanh(u)) / 2 is sigmoid(2 u), and u is sqrt(2 / pi) (x + 0.044715 x^3).
  constexpr float kSlope = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return {kTimesInput,
          {.op = Op::kMultiply, .a = kSlope * 0.044715F},
          {.op = Op::kAdd, .a = kSlope},
          kTimesInput,
          {.op = Op::kSigmoid},
          kTimesInput};
}

// A bound that is left out is the type's finite limit, not infinity.
float finite_limit(ElementType type) {
  return type == ElementType::kFloat16 ? 65504.0F : std::numeric_limits<float>::max();
}

Value& import_clip(Importer& importer) {
  Value& input = importer.tensor(0);
  const float limit = finite_limit(input.type);
  const OnnxNode& node = importer.node();
  return add_step(importer, input,
                  {.op = Op::kClip,
                   .a = importer.scalar(1, node.attribute("min", -limit)),
                   .b = importer.scalar(2, node.attribute("max", limit))});
}

Arrays clip(const Call& call) {
  const ElementType type = call[0].type;
  Array low = call.real("min", -finite_limit(type));
  Array high = call.real("max", finite_limit(type));
  if (!is_float(type)) std::tie(low, high) = integer_range(type);
  if (call.has(1)) low = call.scalar(1);
  if (call.has(2)) high = call.scalar(2);
  // Not clamp(), since a bound that is NaN is no bound.
  const Array raised = select(call[0] < low, low, call[0]);
  return {select(high < raised, high, raised)};
}

Arrays relu(const Call& call) { return {maximum(call[0], 0)}; }

Array exponential_below_zero(const Array& x, float alpha) {
  return apply(Function::kElu, {x, alpha});
}

Arrays elu(const Call& call) { return {exponential_below_zero(call[0], call.real("alpha", 1))}; }

Arrays selu(const Call& call) {
  return {exponential_below_zero(call[0], call.real("alpha", 1.67326319F)) *
          call.real("gamma", 1.05070102F)};
}

Arrays celu(const Call& call) {
  const float alpha = call.real("alpha", 1);
  return {maximum(call[0], 0) + minimum(apply(Function::kExpm1, {call[0] / alpha}) * alpha, 0)};
}

Arrays prelu(const Call& call) {
  if (is_float(call[0].type)) return {apply(Function::kLeak, {call[0], call[1]})};
  return {select(call[0] < 0, call[0] * call[1], call[0])};
}

Arrays thresholded_relu(const Call& call) {
  return {select(call.real("alpha", 1) < call[0], call[0], 0)};
}

Arrays shrink(const Call& call) {
  const Array& x = call[0];
  const float threshold = call.real("lambd", 0.5F);
  const float bias = call.real("bias", 0);
  return {select(x < -threshold, x + bias, select(threshold < x, x - bias, 0))};
}

Arrays softsign(const Call& call) { return {call[0] / (apply(Function::kAbs, {call[0]}) + 1)}; }

Arrays softplus(const Call& call) { return {apply(Function::kSoftplus, {call[0]})}; }

Arrays mish(const Call& call) { return {apply(Function::kMish, {call[0]})}; }

Value& import_identity(Importer& importer) { return importer.tensor(0); }

Arrays identity(const Call& call) { return {call[0]}; }

void check_dropout(const OnnxNode& node) {
  if (!node.has_input(2)) return;
  const auto& training = node.inputs[2].constant;
  if (!training || training->size() != 1 || training->front() != std::byte{0}) {
    decline("it may be in training mode");
  }
}

Value& import_dropout(Importer& importer) {
  const float ratio = importer.scalar(1, 0);
  if (ratio < 0 || ratio >= 1) decline("its ratio is wrong");
  return importer.tensor(0);
}

// Before opset 12 the specification leaves the mask open, and the CPU provider gives zeros.
Arrays dropout(const Call& call) {
  if (call.has(1)) {
    require_within((0 <= call.scalar(1)) & (call.scalar(1) < 1), 1, 1,
                   "its ratio is outside [0, 1)");
  }
  return {call[0],
          filled(call.program, ElementType::kBool, call[0].shape, call.node.since_version >= 12)};
}

constexpr auto kActivationOps = std::to_array<OpDef>({
    chain_op<one_step<Op::kErf>>("Erf", 9),
    chain_op<one_step<Op::kExp>>("Exp", 6),
    chain_op<gelu>("Gelu", 20),
    chain_op<hard_sigmoid>("HardSigmoid", 6),
    chain_op<hard_swish>("HardSwish", 14),
    chain_op<leaky_relu>("LeakyRelu", 6),
    chain_op<one_step<Op::kDivideInto, 1>>("Reciprocal", 6),
    chain_op<one_step<Op::kSigmoid>>("Sigmoid", 6),
    chain_op<swish>("Swish", 24),
    chain_op<one_step<Op::kTanh>>("Tanh", 6),
    {"Celu", celu},
    {"Clip", clip, 6, import_clip},
    {"Dropout", dropout, 7, import_dropout, check_dropout},
    {"Elu", elu, 6},
    {"Identity", identity, 1, import_identity},
    {"Mish", mish},
    {"PRelu", prelu, 7},
    {"Relu", relu, 6, import_chain<one_step<Op::kAtLeast>>},
    {"Selu", selu, 6},
    {.name = "Shrink", .routine = shrink, .check = check_floats},
    {"Softplus", softplus},
    {"Softsign", softsign},
    {"ThresholdedRelu", thresholded_relu, 10},
});

}  // namespace

Chain gate_chain(std::string_view op_type, const OnnxNode& node) {
  return op_type == "Gelu" ? gelu(node) : swish(node);
}

std::span<const OpDef> activation_ops() { return kActivationOps; }

}  // namespace vulkite
