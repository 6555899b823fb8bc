// Broadcast arithmetic, and the functions of a pocket calculator.

#include <array>

#include "ops/elementwise.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using enum Function;

template <Step::Op kOp>
Value& import_binary(Importer& importer) {
  Value& x = importer.tensor(0);
  return add_binary(importer, kOp, x, importer.tensor(1));
}

// A chain's division is the device's, for which 41 / 41 may fall short of 1.
Value& import_divide(Importer& importer) {
  if (importer.feeds_rounding()) decline("its quotient must be exact");
  return import_binary<Step::Op::kDivide>(importer);
}

template <Function kFunction>
Arrays plain(const Call& call) {
  return {apply(kFunction, call.inputs, call.output_type())};
}

Array divide_by(Function function, const Call& call) {
  Array result = apply(function, call.inputs, call.output_type());
  if (!is_float(result.type) && result.count() > 0) {
    require_within(!call[1], 0, 0, "integer division by zero");
  }
  return result;
}

Arrays divide(const Call& call) { return {divide_by(kDivide, call)}; }

Arrays modulo(const Call& call) {
  require(call.flag("fmod") || !is_float(call[0].type) || call.node.since_version >= 28,
          "before opset 28, floats need fmod");
  return {divide_by(call.flag("fmod") ? kRemainder : kModulo, call)};
}

Arrays negate(const Call& call) { return {apply(kMultiply, {call[0], -1}, call.output_type())}; }

Value& import_negate(Importer& importer) {
  return add_step(importer, importer.tensor(0), {.op = Step::Op::kMultiply, .a = -1});
}

Value& import_square(Importer& importer) {
  if (importer.scalar(1, 0) != 2 || importer.tensor(1).rank() > 0) decline("it is not a square");
  Value& x = importer.tensor(0);
  return add_binary(importer, Step::Op::kMultiply, x, x);
}

void check_power(const OnnxNode& node) {
  if (!is_float(node.inputs[0].type) && is_float(node.inputs[1].type)) {
    decline("an integer to a float's power needs float64");
  }
}

template <Function kFunction>
Arrays fold_inputs(const Call& call) {
  Array total = call[0];
  for (const Array& x : std::span(call.inputs).subspan(1)) total = apply(kFunction, {total, x});
  return {total};
}

Arrays mean_of_inputs(const Call& call) {
  return {fold_inputs<kAdd>(call)[0] / call.inputs.size()};
}

constexpr auto kArithmeticOps = std::to_array<OpDef>({
    {"Abs", plain<kAbs>, 6},
    {"Acos", plain<kAcos>},
    {"Acosh", plain<kAcosh>},
    {"Add", plain<kAdd>, 7, import_binary<Step::Op::kAdd>},
    {"Asin", plain<kAsin>},
    {"Asinh", plain<kAsinh>},
    {"Atan", plain<kAtan>},
    {"Atanh", plain<kAtanh>},
    {"Ceil", plain<kCeil>, 6},
    {"Cos", plain<kCos>},
    {"Cosh", plain<kCosh>},
    {"Div", divide, 7, import_divide},
    {"Floor", plain<kFloor>, 6},
    {"Log", plain<kLog>, 6},
    {"Max", fold_inputs<kMax>, 6},
    {"Mean", mean_of_inputs, 6},
    {"Min", fold_inputs<kMin>, 6},
    {"Mod", modulo},
    {"Mul", plain<kMultiply>, 7, import_binary<Step::Op::kMultiply>},
    {"Neg", negate, 6, import_negate},
    {"Pow", plain<kPower>, 7, import_square, check_power},
    {"Round", plain<kRound>},
    {"Sign", plain<kSign>},
    {"Sin", plain<kSin>},
    {"Sinh", plain<kSinh>},
    {"Sqrt", plain<kSqrt>, 6},
    {"Sub", plain<kSubtract>, 7, import_binary<Step::Op::kSubtract>},
    {"Sum", fold_inputs<kAdd>, 6},
    {"Tan", plain<kTan>},
});

}  // namespace

std::span<const OpDef> arithmetic_ops() { return kArithmeticOps; }

}  // namespace vulkite
