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

// What comes between the product of queries and keys, and the softmax.
struct Scores {
  OnnxValue queries;
  OnnxValue keys;
  float scale = 1;
  OnnxValue bias;
  OnnxValue mask;
  OnnxValue fill;
  bool keeps_where_true = false;
  bool mask_follows_bias = false;
};

// Walks back from `value`, past one Add and one Where at most. `later` is what it has passed.
std::optional<Scores> find_scores(const OnnxEditor& editor, const OnnxValue& value, Scores later) {
  const OnnxNode* sum = later.bias.exists() ? nullptr : editor.producer(value, "Add");
  const OnnxNode* where = later.mask.exists() ? nullptr : editor.producer(value, "Where");
  for (size_t side = 0; sum != nullptr && side < 2; ++side) {
    later.bias = sum->inputs[1 - side];
    if (auto scores = find_scores(editor, sum->inputs[side], later)) return scores;
  }
  for (size_t side = 1; where != nullptr && side < 3; ++side) {
    later.mask = where->inputs[0];
    later.fill = where->inputs[3 - side];
    later.keeps_where_true = side == 1;
    later.mask_follows_bias = !later.bias.exists();
    if (auto scores = find_scores(editor, where->inputs[side], later)) return scores;
  }
  const OnnxNode* product = editor.producer(unscaled(editor, value, later.scale), "MatMul");
  if (product == nullptr) return {};
  later.queries = unscaled(editor, product->inputs[0], later.scale);
  later.keys = unscaled(editor, product->inputs[1], later.scale);
  return is_matrices(later.queries) && is_matrices(later.keys) ? std::optional(later)
                                                               : std::nullopt;
}

}  // namespace

// MatMul(Softmax(MatMul(q, k) + bias), v), with constant factors on q, k or their product, and a
// Where that masks the scores before or after the bias.
std::vector<OnnxNode> recognize_attention(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "MatMul") return {};
  const OnnxValue shares = before_idle_cast(editor, root.inputs[0]);
  const OnnxValue* zeroed = before_zeroing(editor, shares);
  const OnnxNode* softmax = editor.producer(zeroed != nullptr ? *zeroed : shares, "Softmax");
  if (softmax == nullptr) return {};
  const auto axis = softmax->attribute<int64_t>("axis", softmax->since_version >= 13 ? -1 : 1);
  if (!is_last_axis(axis, softmax->inputs[0])) return {};

  const auto scores = find_scores(editor, softmax->inputs[0], {});
  if (!scores) return {};
  const ZeroedRows rows = zeroed != nullptr ? ZeroedRows::kAllUndefined : ZeroedRows::kNone;
  return {{.name = root.name,
           .domain = std::string(kOwnDomain),
           .op_type = "FusedAttention",
           .since_version = 1,
           .attributes = {{"scale", scores->scale},
                          {kAssumedRank, axis + 1},
                          {"zeroed_rows", static_cast<int64_t>(rows)},
                          {"keeps_where_true", int64_t{scores->keeps_where_true}},
                          {"mask_follows_bias", int64_t{scores->mask_follows_bias}}},
           .inputs = {scores->queries, scores->keys, root.inputs[1], scores->bias, scores->mask,
                      scores->fill},
           .outputs = root.outputs}};
}

}  // namespace vulkite
