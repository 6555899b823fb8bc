#include <cmath>

#include "kernels/array/attention.h"
#include "ops/op_def.h"
#include "passes/onnx_editor.h"

namespace vulkite {
namespace {

// Steps past factors, and gathers them in `scale`.
OnnxValue unscaled(const OnnxEditor& editor, OnnxValue value, float& scale) {
  while (const auto scaled = with_factor(editor, value)) {
    if (!std::isnormal(scale * scaled->scalar)) break;
    scale *= scaled->scalar;
    value = *scaled->operand;
  }
  return value;
}

// Where(IsNaN(x), 0, x) gives x.
const OnnxValue* before_zeroing(const OnnxEditor& editor, const OnnxValue& value) {
  const OnnxNode* where = editor.producer(value, "Where");
  if (where == nullptr || scalar_of(where->inputs[1]) != 0.0F) return nullptr;
  const OnnxNode* test = editor.producer(where->inputs[0], "IsNaN");
  const OnnxValue& x = where->inputs[2];
  return test != nullptr && test->inputs[0].name == x.name ? &x : nullptr;
}

OnnxValue before_idle_cast(const OnnxEditor& editor, const OnnxValue& value) {
  const OnnxNode* cast = editor.producer(value, "Cast");
  return cast != nullptr && cast->inputs[0].type == value.type ? cast->inputs[0] : value;
}

bool is_matrices(const OnnxValue& value) { return value.shape && value.shape->size() >= 2; }

}  // namespace

// MatMul(Softmax(MatMul(q, k) + bias), v), with constant factors on q, k or their product.
std::vector<OnnxNode> recognize_attention(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "MatMul") return {};
  const OnnxValue shares = before_idle_cast(editor, root.inputs[0]);
  const OnnxValue* zeroed = before_zeroing(editor, shares);
  const OnnxNode* softmax = editor.producer(zeroed != nullptr ? *zeroed : shares, "Softmax");
  if (softmax == nullptr) return {};
  const auto axis = softmax->attribute<int64_t>("axis", softmax->since_version >= 13 ? -1 : 1);
  if (!is_last_axis(axis, softmax->inputs[0])) return {};

  std::vector<std::pair<OnnxValue, OnnxValue>> scores_and_bias{{softmax->inputs[0], {}}};
  if (const OnnxNode* sum = editor.producer(softmax->inputs[0], "Add")) {
    scores_and_bias = {{sum->inputs[0], sum->inputs[1]}, {sum->inputs[1], sum->inputs[0]}};
  }
  for (const auto& [scores, bias] : scores_and_bias) {
    float scale = 1;
    const OnnxNode* product = editor.producer(unscaled(editor, scores, scale), "MatMul");
    if (product == nullptr) continue;
    const OnnxValue queries = unscaled(editor, product->inputs[0], scale);
    const OnnxValue keys = unscaled(editor, product->inputs[1], scale);
    if (!is_matrices(queries) || !is_matrices(keys)) continue;
    const ZeroedRows rows = zeroed != nullptr ? ZeroedRows::kAllUndefined : ZeroedRows::kNone;
    return {{.name = root.name,
             .domain = std::string(kOwnDomain),
             .op_type = "FusedAttention",
             .since_version = 1,
             .attributes = {{"scale", scale},
                            {kAssumedRank, axis + 1},
                            {"zeroed_rows", static_cast<int64_t>(rows)}},
             .inputs = {queries, keys, root.inputs[1], bias},
             .outputs = root.outputs}};
  }
  return {};
}

}  // namespace vulkite
