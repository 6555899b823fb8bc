#pragma once

#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "graph/graph.h"
#include "graph/onnx.h"
#include "ops/routine.h"

namespace vulkite {

// Says why a node is left to another provider, or to its operator's routine.
template <class... Args>
[[noreturn]] void decline(fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorCode::kUnsupported, format, std::forward<Args>(args)...);
}

struct OpDef;

// Builds a graph from ONNX nodes, one at a time. An operator's `import` asks it for what primitives
// need. Where that is not as asked it declines, and the node becomes a routine.
class Importer {
 public:
  Importer(Graph& graph, const OnnxGraph& partition);

  void import(const OnnxNode& node, const OpDef& op);
  Value& find(const std::string& name) const { return *values_.at(name); }
  const OnnxNode& node() const { return *node_; }

  // Whether the node's result is rounded to a whole number, so that its last bit may matter.
  bool feeds_rounding() const { return rounded_.contains(node_->outputs[0].name); }

  // A float32 or float16 input. `implied_rank` serves where the model does not say.
  Value& tensor(size_t index, std::optional<size_t> implied_rank = {});

  struct ShapedConstant : Constant {
    std::vector<int64_t> shape;
  };
  ShapedConstant constant(size_t index) const;  // of floats
  float scalar(size_t index, float otherwise) const;

  // A list that was an attribute until an opset made it an input, which must then be constant.
  std::optional<std::vector<int64_t>> list(const std::string& attribute, size_t index) const;

  Value& add_constant(std::vector<float> values, Shape shape);

  // The result has the type of the first input, unless `type` says otherwise.
  template <class T>
  Value& add(T operation, std::vector<Value*> inputs, std::optional<ElementType> type = {}) {
    const ElementType output_type = type.value_or(inputs.front()->type);
    return graph_.add_node(name(), std::make_unique<T>(std::move(operation)), std::move(inputs),
                           output_type);
  }

 private:
  const OnnxValue& input(size_t index) const;
  const std::string& name() const {
    return node_->name.empty() ? node_->outputs[0].name : node_->name;
  }
  Value& value_for(const OnnxValue& onnx);
  bool import_primitives(const OpDef& op);
  void add_routine(Routine::Body body, const std::vector<Value*>& inputs, bool follows_from_shapes);

  Graph& graph_;
  const OnnxNode* node_ = nullptr;
  std::unordered_map<std::string, Value*> values_;
  std::unordered_set<std::string> rounded_;
};

}  // namespace vulkite
