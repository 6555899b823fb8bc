#pragma once

#include <deque>
#include <string_view>
#include <unordered_map>

#include "graph/onnx.h"

namespace vulkite {

// Rewrites ONNX's own nodes before they are imported, while what an exporter spelled is plain.
class OnnxEditor {
 public:
  // The result borrows constants from this editor, and from what `graph` borrows.
  OnnxEditor(OnnxGraph graph, uint64_t max_tensor_bytes);

  // Returns the nodes that compute the same output as `root`, or none.
  using Rule = std::vector<OnnxNode> (*)(OnnxEditor&, const OnnxNode& root);

  // Applies a rule to each node, and drops those that are then unread.
  void apply(Rule rule);
  const OnnxGraph& graph() const { return graph_; }

  // The node that gives the value as any of its outputs.
  const OnnxNode* source(const OnnxValue& value) const;
  // The node of ONNX's own domain that gives the value first, if it is of this type.
  const OnnxNode* producer(const OnnxValue& value, std::string_view op_type) const;
  bool has_one_reader(const OnnxValue& value) const { return readers_.at(value.name) == 1; }
  uint64_t max_tensor_bytes() const { return max_tensor_bytes_; }

  // Gives a new value its elements.
  OnnxValue add_constant(OnnxValue value, std::vector<int64_t> shape, std::vector<std::byte> bytes);

 private:
  void index();

  OnnxGraph graph_;
  uint64_t max_tensor_bytes_;
  std::unordered_map<std::string, const OnnxNode*> producers_;
  std::unordered_map<std::string, size_t> readers_;
  std::deque<std::vector<std::byte>> constants_;
};

// A float constant of one element, and at most one axis.
std::optional<float> scalar_of(const OnnxValue& value);
std::optional<std::vector<int64_t>> integers_of(const OnnxValue& value);

// A positive axis rests on the model's word for the rank, which kAssumedRank must then check.
inline bool is_last_axis(int64_t axis, const OnnxValue& value) {
  return axis == -1 || (value.shape && axis + 1 == std::ssize(*value.shape));
}

// value = operand (op) constant, where `op_type` commutes or the constant is second.
struct WithScalar {
  const OnnxValue* operand;
  float scalar;
};
std::optional<WithScalar> with_scalar(const OnnxEditor& editor, const OnnxValue& value,
                                      std::string_view op_type);
// The same for Mul and Div, with the factor.
std::optional<WithScalar> with_factor(const OnnxEditor& editor, const OnnxValue& value);

std::vector<OnnxNode> dequantize_constants(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> move_skip_bias(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> recognize_attention(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> recognize_gelu(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> recognize_layer_norm(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> recognize_linear(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> split_large_weights(OnnxEditor& editor, const OnnxNode& root);

}  // namespace vulkite
