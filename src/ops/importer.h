#pragma once

#include <unordered_map>

#include "base/error.h"
#include "graph/graph.h"
#include "graph/onnx.h"

namespace vulkite {

// Says why a node is left to another provider.
template <class... Args>
[[noreturn]] void decline(fmt::format_string<Args...> format, Args&&... args) {
  fail(ErrorCode::kUnsupported, format, std::forward<Args>(args)...);
}

// Builds a graph from ONNX nodes, one at a time. Whatever is not as asked declines the node.
class Importer {
 public:
  explicit Importer(Graph& graph) : graph_(graph) {}

  // Gives the graph's inputs their sizes; an input that is not declared has those of its node.
  void declare_inputs(std::span<const OnnxValue> inputs);
  Value& find(const std::string& name) const { return *values_.at(name); }

  void begin(const OnnxNode& node) { node_ = &node; }
  void finish(Value& output);
  const OnnxNode& node() const { return *node_; }

  // A float32 or float16 input. `implied_rank` serves where the model does not say.
  Value& tensor(size_t index, std::optional<size_t> implied_rank = {});
  // An integer input of a few elements, such as a shape.
  Value& integers(size_t index);
  // Either of the above.
  Value& any(size_t index);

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
    return graph_.add_node(node_->name.empty() ? node_->outputs[0].name : node_->name,
                           std::make_unique<T>(std::move(operation)), std::move(inputs),
                           output_type);
  }

 private:
  const OnnxValue& input(size_t index) const;
  Value& value_for(const OnnxValue& onnx, std::optional<size_t> implied_rank);

  Graph& graph_;
  const OnnxNode* node_ = nullptr;
  std::unordered_map<std::string, Value*> values_;
  std::unordered_map<std::string, Value*> unread_inputs_;
};

}  // namespace vulkite
