#include "ops/registry.h"

#include <algorithm>
#include <array>

#include "ops/op_def.h"

namespace vulkite {

namespace {

// What the kernels' parameters have room for, with the axes that routines add.
constexpr size_t kMaxAxes = 8;

constexpr std::string_view kMicrosoft = "com.microsoft";

constexpr auto kFamilies = std::to_array<OpFamily>({
    {"Arithmetic", arithmetic_ops},
    {"Activations", activation_ops},
    {"Logic and types", logic_ops},
    {"Shapes", reshape_ops},
    {"Shapes", transpose_ops},
    {"Slices", slicing_ops},
    {"Slices", pad_ops},
    {"Indices", indexing_ops},
    {"Selection", selection_ops},
    {"Generators", generator_ops},
    {"Generators", random_ops},
    {"Reductions", reduce_ops},
    {"Normalisation", normalization_ops},
    {"Normalisation", softmax_ops},
    {"Products", einsum_ops},
    {"Products", gemm_ops},
    {"Convolution", conv_ops},
    {"Pools", pool_ops},
    {"Sampling", resize_ops},
    {"Sampling", sampling_ops},
    {"Sequences", attention_ops},
    {"Sequences", recurrent_ops},
    {"Signals", fourier_ops},
    {"Quantised", quantized_ops},
    {kMicrosoft, microsoft_attention_ops, kMicrosoft},
    {kMicrosoft, microsoft_layer_ops, kMicrosoft},
    {kMicrosoft, block_quantized_ops, kMicrosoft},
    {kMicrosoft, grouped_attention_ops, kMicrosoft},
    {"", own_block_ops, kOwnDomain},
    {"", own_cache_ops, kOwnDomain},
    {"", own_ops, kOwnDomain},
});

const OpDef& find_op(const OnnxNode& node) {
  if (!std::ranges::contains(kFamilies, node.domain, &OpFamily::domain)) {
    decline("operators of the domain {} are not supported", node.domain);
  }
  for (const OpFamily& family : kFamilies) {
    if (family.domain != node.domain) continue;
    for (const OpDef& op : family.ops()) {
      if (op.name != node.op_type) continue;
      if (node.since_version < op.first_version || node.since_version > kLastOpset) {
        decline("version {} of {} is not supported", node.since_version, op.name);
      }
      return op;
    }
  }
  decline("the operator {} is not supported", node.op_type);
}

void import_node(Importer& importer, const OnnxNode& node) {
  const OpDef& op = find_op(node);
  if (op.expand == nullptr) {
    importer.import(node, op);
    return;
  }
  for (const OnnxNode& step : op.expand(node)) import_node(importer, step);
}

}  // namespace

std::span<const OpFamily> op_families() { return kFamilies; }

void check_floats(const OnnxNode& node) {
  const OnnxValue& input = node.inputs[0];
  if (!is_float(input.type))
    decline("'{}' is {}, not a float", input.name, element_name(input.type));
}

void check_narrow(const OnnxNode& node) {
  const OnnxValue& input = node.inputs[0];
  if (element_bytes(input.type) > 4) decline("'{}' has 64-bit elements", input.name);
}

std::optional<std::string> find_refusal_of_values(const OnnxNode& node, bool takes_nibbles) {
  for (const auto* values : {&node.inputs, &node.outputs}) {
    for (const OnnxValue& value : *values) {
      if (!value.exists() || (takes_nibbles && is_nibble(value.type))) continue;
      if (value.type == ElementType::kUndefined)
        return fmt::format("'{}' is not known to be a tensor", value.name);
      if (element_bytes(value.type) == 0 || value.type == ElementType::kFloat64) {
        return fmt::format("'{}' is {}", value.name, element_name(value.type));
      }
      if (value.shape && value.shape->size() > kMaxAxes) {
        return fmt::format("'{}' has more than {} axes", value.name, kMaxAxes);
      }
    }
  }
  return {};
}

std::optional<std::string> find_refusal(const OnnxNode& node) {
  try {
    const OpDef& op = find_op(node);
    if (auto refusal = find_refusal_of_values(node, op.takes_nibbles)) return refusal;
    if (op.check != nullptr) op.check(node);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

Graph import_graph(const OnnxGraph& onnx) {
  Graph graph;
  Importer importer(graph, onnx);
  for (const OnnxNode& node : onnx.nodes) import_node(importer, node);
  for (const std::string& name : onnx.outputs) graph.add_output(importer.find(name));
  return graph;
}

}  // namespace vulkite
