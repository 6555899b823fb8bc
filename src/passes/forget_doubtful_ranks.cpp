#include <algorithm>
#include <array>
#include <unordered_set>

#include "passes/passes.h"

namespace vulkite {
namespace {

// Whatever the rank of their first input, that of their result is what ONNX infers.
constexpr auto kOfOwnRank = std::to_array<std::string_view>(
    {"AveragePool", "Conv", "ConvInteger", "ConvTranspose", "Flatten", "GRU", "Gemm", "LSTM",
     "MaxPool", "NonZero", "QLinearConv", "RNN", "Range", "Shape", "Size"});

bool has_known_sizes(const OnnxValue& value) {
  return value.shape && !std::ranges::contains(*value.shape, -1);
}

// Whether ONNX's inference could have caught a wrong rank of the node's outputs.
bool has_checked_rank(const OnnxNode& node) {
  const std::string& op = node.op_type;
  if (std::ranges::contains(kOfOwnRank, op)) return true;
  if (op == "Reshape" || op == "ConstantOfShape") {
    const auto rank = node.outputs[0].rank();
    return rank && node.inputs.back().shape == std::vector{static_cast<int64_t>(*rank)};
  }
  if (std::ranges::any_of(node.inputs, [](const OnnxValue& x) { return x.exists() && !x.shape; })) {
    return false;
  }
  if (op == "Expand") return has_known_sizes(node.inputs[1]);
  const bool takes_axes = op == "Squeeze" || op == "Unsqueeze" ||
                          (op.starts_with("Reduce") && node.attribute<int64_t>("keepdims", 1) == 0);
  if (takes_axes && node.has_input(1)) return node.inputs[1].constant.has_value();
  return op != "Squeeze" || node.attributes.contains("axes") || has_known_sizes(node.inputs[0]);
}

}  // namespace

// ONNX Runtime keeps a stale value_info wherever inference cannot contradict it, and its CPU
// provider never reads one. Nodes with no rank become routines, which are right for any.
void forget_doubtful_ranks(OnnxGraph& graph) {
  std::unordered_set<std::string> doubted;
  for (const OnnxValue& input : graph.inputs) {
    if (!input.shape) doubted.insert(input.name);
  }
  for (OnnxNode& node : graph.nodes) {
    for (OnnxValue& input : node.inputs) {
      if (doubted.contains(input.name)) input.shape.reset();
    }
    if (has_checked_rank(node)) continue;
    for (OnnxValue& output : node.outputs) {
      output.shape.reset();
      doubted.insert(output.name);
    }
  }
}

}  // namespace vulkite
