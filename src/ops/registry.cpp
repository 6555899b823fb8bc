#include "ops/registry.h"

#include <unordered_set>

#include "ops/op_def.h"

namespace vulkite {

namespace {

const OpDef& find_op(const OnnxNode& node) {
  if (!node.domain.empty()) decline("operators of the domain {} are not supported", node.domain);
  for (const auto family :
       {activation_ops(), arithmetic_ops(), conv_ops(), gemm_ops(), pad_ops(), pool_ops(),
        reduce_ops(), reshape_ops(), shape_ops(), softmax_ops(), transpose_ops()}) {
    for (const OpDef& op : family) {
      if (op.name != node.op_type) continue;
      if (node.since_version < op.first_version || node.since_version > op.last_version) {
        decline("version {} of {} is not supported", node.since_version, op.name);
      }
      return op;
    }
  }
  decline("the operator {} is not supported", node.op_type);
}

void import_node(Importer& importer, const OnnxNode& node) {
  importer.begin(node);
  importer.finish(find_op(node).import(importer));
}

}  // namespace

// A node is accepted if it can be translated, so no check can drift from the translation.
std::vector<std::optional<std::string>> find_refusals(std::span<const OnnxNode> nodes) {
  std::vector<std::optional<std::string>> refusals;
  std::unordered_set<std::string> from_shapes;
  for (const OnnxNode& node : nodes) {
    try {
      Graph scratch;
      Importer importer(scratch);
      import_node(importer, node);
      const bool on_host = !is_float(node.outputs[0].type);
      if (on_host && node.outputs[0].type != ElementType::kInt64) {
        decline("its output is {}, not float or int64", element_name(node.outputs[0].type));
      }
      for (const OnnxValue& input : node.inputs) {
        if (input.exists() && !is_float(input.type) && !input.constant &&
            !from_shapes.contains(input.name) && (on_host || !find_op(node).takes_any_integers)) {
          decline("'{}' is an integer tensor that does not come from a shape", input.name);
        }
      }
      if (on_host) from_shapes.insert(node.outputs[0].name);
      refusals.emplace_back();
    } catch (const Error& error) {
      refusals.emplace_back(error.what());
    }
  }
  return refusals;
}

Graph import_graph(const OnnxGraph& onnx) {
  Graph graph;
  Importer importer(graph);
  importer.declare_inputs(onnx.inputs);
  for (const OnnxNode& node : onnx.nodes) {
    try {
      import_node(importer, node);
    } catch (const Error& error) {
      fail(error.code(), "{} '{}': {}", node.op_type, node.name, error.what());
    }
  }
  for (const std::string& name : onnx.outputs) graph.add_output(importer.find(name));
  return graph;
}

}  // namespace vulkite
