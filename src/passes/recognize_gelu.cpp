#include <cmath>
#include <numbers>

#include "passes/onnx_editor.h"

namespace vulkite {
namespace {

constexpr float kHalfRootTwo = std::numbers::sqrt2_v<float> / 2;
constexpr float kTanhSlope = std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
constexpr float kCubicWeight = 0.044715F;

// y, if the value is y times `factor` as nearly as its type can say.
const OnnxValue* times(const OnnxEditor& editor, const OnnxValue& value, float factor) {
  const float tolerance = value.type == ElementType::kFloat16 ? 5e-4F : 2e-6F;
  const auto scaled = with_factor(editor, value);
  return scaled && std::abs(scaled->scalar / factor - 1) <= tolerance ? scaled->operand : nullptr;
}

// Whether the value is x + 0.044715 x^3.
bool is_cubic_of(const OnnxEditor& editor, const OnnxValue& value, const OnnxValue& x) {
  const OnnxNode* sum = editor.producer(value, "Add");
  if (sum == nullptr || sum->inputs[0].name != x.name) return false;
  const OnnxValue* cube = times(editor, sum->inputs[1], kCubicWeight);
  const auto power = cube != nullptr ? with_scalar(editor, *cube, "Pow") : std::nullopt;
  return power && power->scalar == 3 && power->operand->name == x.name;
}

// Gelu's attribute `approximate`, if the gate is 1 + erf(x / sqrt 2) or its usual approximation.
std::optional<std::string> form_of_gate(const OnnxEditor& editor, const OnnxValue& gate,
                                        const OnnxValue& x) {
  const auto raised = with_scalar(editor, gate, "Add");
  if (!raised || raised->scalar != 1) return {};
  if (const OnnxNode* erf = editor.producer(*raised->operand, "Erf")) {
    const OnnxValue* argument = times(editor, erf->inputs[0], kHalfRootTwo);
    if (argument != nullptr && argument->name == x.name) return "none";
  } else if (const OnnxNode* tanh = editor.producer(*raised->operand, "Tanh")) {
    const OnnxValue* argument = times(editor, tanh->inputs[0], kTanhSlope);
    if (argument != nullptr && is_cubic_of(editor, *argument, x)) return "tanh";
  }
  return {};
}

}  // namespace

// The product of x, its gate and 0.5, grouped in any way.
std::vector<OnnxNode> recognize_gelu(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "Mul") return {};
  std::vector<std::pair<const OnnxValue*, const OnnxValue*>> pairs;
  const auto add_pair = [&](const OnnxValue* a, const OnnxValue* b) {
    if (a != nullptr) pairs.insert(pairs.end(), {{a, b}, {b, a}});
  };
  add_pair(times(editor, root.inputs[0], 0.5F), &root.inputs[1]);
  add_pair(times(editor, root.inputs[1], 0.5F), root.inputs.data());
  const OnnxValue* doubled = times(editor, root.outputs[0], 0.5F);
  if (const OnnxNode* product = doubled != nullptr ? editor.producer(*doubled, "Mul") : nullptr) {
    add_pair(product->inputs.data(), &product->inputs[1]);
  }
  for (const auto& [x, gate] : pairs) {
    const auto form = form_of_gate(editor, *gate, *x);
    // A constant may be a list of one, which would give a scalar an axis.
    if (!form || !x->shape || x->shape->empty()) continue;
    return {root.step("Gelu", {*x}, root.outputs[0], {{"approximate", *form}})};
  }
  return {};
}

}  // namespace vulkite
