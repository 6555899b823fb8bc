#include "ops/call.h"
#include "passes/onnx_editor.h"

namespace vulkite {
namespace {

// x, if the value is its mean over the last axis, which stays. Raises `rank` to the one assumed.
const OnnxValue* averaged(const OnnxEditor& editor, const OnnxValue& value, int64_t& rank) {
  const OnnxNode* mean = editor.producer(value, "ReduceMean");
  if (mean == nullptr || mean->attribute<int64_t>("keepdims", 1) == 0) return nullptr;
  const OnnxValue& x = mean->inputs[0];
  const auto axes = mean->has_input(1) ? integers_of(mean->inputs[1])
                                       : mean->attribute("axes", std::vector<int64_t>{});
  if (!axes || axes->size() != 1 || !is_last_axis(axes->front(), x)) return nullptr;
  rank = std::max(rank, axes->front() + 1);
  return &x;
}

bool is_square_of(const OnnxEditor& editor, const OnnxValue& value, const OnnxValue& x) {
  if (const auto power = with_scalar(editor, value, "Pow")) {
    return power->scalar == 2 && power->operand->name == x.name;
  }
  const OnnxNode* product = editor.producer(value, "Mul");
  return product != nullptr && product->inputs[0].name == x.name &&
         product->inputs[1].name == x.name;
}

const OnnxValue* inverted(const OnnxEditor& editor, const OnnxValue& value) {
  if (const OnnxNode* node = editor.producer(value, "Reciprocal")) return node->inputs.data();
  const OnnxNode* node = editor.producer(value, "Div");
  return node != nullptr && scalar_of(node->inputs[0]) == 1.0F ? &node->inputs[1] : nullptr;
}

// x and epsilon, if the value is x / sqrt(mean(x x) + epsilon).
std::optional<WithScalar> normalized(const OnnxEditor& editor, const OnnxValue& value,
                                     int64_t& rank) {
  const OnnxNode* node = editor.producer(value, "Div");
  const OnnxValue* divisor = node != nullptr ? &node->inputs[1] : nullptr;
  if (node == nullptr) {
    node = editor.producer(value, "Mul");
    if (node != nullptr) divisor = inverted(editor, node->inputs[1]);
  }
  const OnnxNode* root = divisor != nullptr ? editor.producer(*divisor, "Sqrt") : nullptr;
  const auto sum = root != nullptr ? with_scalar(editor, root->inputs[0], "Add") : std::nullopt;
  if (!sum) return {};
  const OnnxValue* square = averaged(editor, *sum->operand, rank);
  if (square == nullptr || !is_square_of(editor, *square, node->inputs[0])) return {};
  return WithScalar{node->inputs.data(), sum->scalar};
}

// x, if the value is x - mean(x).
const OnnxValue* centred(const OnnxEditor& editor, const OnnxValue& value, int64_t& rank) {
  const OnnxNode* difference = editor.producer(value, "Sub");
  const OnnxValue* x =
      difference != nullptr ? averaged(editor, difference->inputs[1], rank) : nullptr;
  return x != nullptr && x->name == difference->inputs[0].name ? x : nullptr;
}

// The operand that is a constant list, and then the other.
std::optional<std::pair<OnnxValue, OnnxValue>> with_list(const OnnxNode* node) {
  for (size_t side = 0; node != nullptr && side < 2; ++side) {
    const OnnxValue& list = node->inputs[side];
    if (list.constant && list.rank() == 1) return std::pair(list, node->inputs[1 - side]);
  }
  return {};
}

}  // namespace

// normalized(x - mean(x)) * gain + shift is a layer norm, and normalized(x) * gain an RMS norm.
std::vector<OnnxNode> recognize_layer_norm(OnnxEditor& editor, const OnnxNode& root) {
  const auto shift = with_list(editor.producer(root.outputs[0], "Add"));
  const auto gain = with_list(editor.producer(shift ? shift->second : root.outputs[0], "Mul"));
  int64_t rank = 0;
  const auto norm = gain ? normalized(editor, gain->second, rank) : std::nullopt;
  if (!gain || !norm) return {};
  const OnnxValue* x = centred(editor, *norm->operand, rank);
  if (shift && x == nullptr) return {};
  return {root.step(
      x != nullptr ? "LayerNormalization" : "RMSNormalization",
      {x != nullptr ? *x : *norm->operand, gain->first, shift ? shift->first : OnnxValue{}},
      root.outputs[0], {{"epsilon", norm->scalar}, {kAssumedRank, rank}})};
}

}  // namespace vulkite
