#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "graph/onnx.h"
#include "provider/runtime.h"

namespace vulkite::provider {

using NameSet = std::set<std::string, std::less<>>;

// Reads ONNX Runtime's graphs. Views and constants borrow from the graph that they are read from.
class GraphReader {
 public:
  explicit GraphReader(const Runtime& ort) : ort_(ort) {}

  // False for the body of an If, Loop or Scan.
  bool is_top_level(const OrtGraph* graph) const;
  bool is_body_of(const OrtGraph* graph, std::string_view op_type) const;

  // The inputs that a caller must feed.
  NameSet required_inputs(const OrtGraph* graph) const;

  // In topological order. From then on, the graph's values whose ranks are in doubt are read
  // without a shape: a partition alone cannot tell which they are.
  std::vector<const OrtNode*> nodes(const OrtGraph* graph);

  // Whether a provider has the node already.
  bool is_assigned(const OrtNode* node) const;

  // With what the node's bodies read from outside themselves; without what is left out.
  std::vector<std::string_view> input_names(const OrtNode* node) const;
  std::vector<std::string_view> output_names(const OrtNode* node) const;
  std::string_view first_output_name(const OrtNode* node) const;

  // Only what the node is called, what operator it is and its version.
  OnnxNode read_heading(const OrtNode* node) const;
  OnnxNode read_node(const OrtNode* node) const;
  // The same, but an If whose branches are constant matrices becomes an operator of the engine's.
  OnnxNode read_for_engine(const OrtNode* node) const;

  // The nodes of `graph`, with the inputs and outputs of `fused_node` in its order. Only the inputs
  // in `enforced_inputs` keep their sizes: the others' come from annotations that may be wrong.
  OnnxGraph read_partition(const OrtGraph* graph, const OrtNode* fused_node,
                           const NameSet& enforced_inputs) const;

 private:
  using Values = std::vector<const OrtValueInfo*>;

  std::vector<const OrtNode*> list_nodes(const OrtGraph* graph) const;
  Values inputs(const OrtGraph* graph) const;
  Values outputs(const OrtGraph* graph) const;
  Values inputs(const OrtNode* node) const;
  Values all_inputs(const OrtNode* node) const;  // with those that its bodies read
  Values outputs(const OrtNode* node) const;
  std::vector<std::string_view> names(const Values& values) const;
  OnnxValue read_value(const OrtValueInfo* info) const;
  void read_constant(const OrtValueInfo* info, OnnxValue& value) const;
  OnnxAttribute read_attribute(const OrtOpAttr* attribute) const;

  // In doubtful_ranks.cpp.
  void doubt_ranks(const OrtGraph* graph);
  void doubt_results(const OrtNode* node);
  bool doubt_carried_values(const OrtGraph* body);
  bool doubt_unless_alike(const OrtValueInfo* value, const OrtValueInfo* source);

  Runtime ort_;
  NameSet doubted_;  // of every graph so far, since a body is offered before the graph around it
};

}  // namespace vulkite::provider
