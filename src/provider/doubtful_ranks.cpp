// ONNX Runtime keeps a stale value_info wherever inference cannot contradict it, and its CPU
// provider never reads one. Nodes with no rank become routines, which are right for any.

#include <algorithm>
#include <array>

#include "base/error.h"
#include "provider/graph_reader.h"

namespace vulkite::provider {
namespace {

// A Loop and its body take the count and the condition first. The body gives the condition first.
constexpr size_t kFirstCarried = 2;

// Whatever the rank of their first input, that of their result is what ONNX infers.
constexpr auto kOfOwnRank = std::to_array<std::string_view>(
    {"AveragePool", "Conv", "ConvInteger", "ConvTranspose", "Flatten", "GRU", "Gemm", "LSTM",
     "MaxPool", "NonZero", "QLinearConv", "RNN", "Range", "Shape", "Size"});

bool has_known_sizes(const OnnxValue& value) {
  return value.shape && !std::ranges::contains(*value.shape, -1);
}

bool is_tensor_without_rank(const OnnxValue& value) {
  return value.type != ElementType::kUndefined && !value.shape;
}

// Whether ONNX's inference could have caught a wrong rank of the node's outputs.
bool has_checked_rank(const OnnxNode& node) {
  if (!node.domain.empty()) return std::ranges::none_of(node.inputs, is_tensor_without_rank);
  const std::string& op = node.op_type;
  if (std::ranges::contains(kOfOwnRank, op)) return true;
  if (op == "Reshape" || op == "ConstantOfShape") {
    const auto rank = node.outputs[0].rank();
    return rank && node.inputs.back().shape == std::vector{static_cast<int64_t>(*rank)};
  }
  if (std::ranges::any_of(node.inputs, is_tensor_without_rank)) return false;
  if (op == "Expand") return has_known_sizes(node.inputs[1]);
  const bool takes_axes = op == "Squeeze" || op == "Unsqueeze" ||
                          (op.starts_with("Reduce") && node.attribute<int64_t>("keepdims", 1) == 0);
  if (takes_axes && node.has_input(1)) return node.inputs[1].constant.has_value();
  return op != "Squeeze" || node.attributes.contains("axes") || has_known_sizes(node.inputs[0]);
}

}  // namespace

void GraphReader::doubt_ranks(const OrtGraph* graph) {
  const bool repeats = is_body_of(graph, "Loop");
  do {
    for (const OrtNode* node : list_nodes(graph)) {
      try {
        doubt_results(node);
      } catch (const Error&) {
        continue;  // it is declined when it is read again
      }
    }
  } while (repeats && doubt_carried_values(graph));
}

void GraphReader::doubt_results(const OrtNode* node) {
  const OnnxNode onnx = read_node(node);
  if (!has_checked_rank(onnx)) {
    for (const std::string_view name : output_names(node)) doubted_.emplace(name);
  }
  if (!onnx.domain.empty() || (onnx.op_type != "If" && onnx.op_type != "Loop")) return;

  const Values starts = inputs(node);
  const Values results = outputs(node);
  std::vector<const OrtGraph*> bodies(ort_.get<size_t>(ort_->Node_GetNumSubgraphs, node));
  ort_.check(ort_->Node_GetSubgraphs(node, bodies.data(), bodies.size(), nullptr));
  for (const OrtGraph* body : bodies) {
    const Values ends = outputs(body);
    for (size_t index = 0; index < results.size(); ++index) {
      if (onnx.op_type == "If") {
        doubt_unless_alike(results[index], ends.at(index));
      } else if (kFirstCarried + index < starts.size()) {
        doubt_unless_alike(results[index], starts[kFirstCarried + index]);
        doubt_unless_alike(results[index], ends.at(1 + index));
      }
    }
  }
}

// A body's input has the rank that it declares if it starts with that and each turn keeps it.
// Returns whether there are new doubts.
bool GraphReader::doubt_carried_values(const OrtGraph* body) {
  const Values starts = inputs(ort_.get<const OrtNode*>(ort_->Graph_GetParentNode, body));
  const Values carried = inputs(body);
  const Values ends = outputs(body);
  bool found = doubt_unless_alike(carried.at(1), ends.at(0));
  for (size_t index = kFirstCarried; index < starts.size(); ++index) {
    found |= doubt_unless_alike(carried.at(index), starts[index]);
    found |= doubt_unless_alike(carried.at(index), ends.at(index - 1));
  }
  return found;
}

bool GraphReader::doubt_unless_alike(const OrtValueInfo* value, const OrtValueInfo* source) {
  const OnnxValue declared = read_value(value);
  return declared.shape && declared.rank() != read_value(source).rank() &&
         doubted_.insert(declared.name).second;
}

}  // namespace vulkite::provider
