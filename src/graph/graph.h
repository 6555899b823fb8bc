#pragma once

#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/elements.h"
#include "graph/constant.h"
#include "graph/dim.h"
#include "graph/layout.h"

namespace vulkite {

struct Node;

// What a node computes. The graph needs only its shape rule.
class Operation {
 public:
  virtual ~Operation() = default;

  // Throws if the inputs are wrong. Numbers in must give numbers out.
  virtual Fact infer(std::span<const Fact> inputs) const = 0;
};

struct Value {
  size_t id = 0;  // dense, for tables beside the graph
  std::string name;
  ElementType type = ElementType::kFloat32;
  Layout layout = Layout::kRowMajor;
  Fact fact;
  bool has_rank = true;  // otherwise the fact is empty, and only routines read the value
  bool follows_from_shapes = false;  // and from small constants, so no run's data changes it
  std::shared_ptr<const Elements> elements;  // if they are few, and the same in every run
  std::optional<Constant> constant;
  std::vector<float> computed;  // what `constant` borrows, if it is not the model's own
  Node* producer = nullptr;
  std::vector<Node*> readers;  // once for each input that it is
  bool is_output = false;

  size_t rank() const { return fact.shape.size(); }

  // Whether the one node that reads it is all that needs it.
  bool is_private_to(const Node& node) const;
};

struct Node {
  std::string name;  // of the ONNX nodes that it stands for
  std::unique_ptr<Operation> operation;
  std::vector<Value*> inputs;  // change these through the graph
  Value* output = nullptr;
  std::list<Node>::iterator position;

  template <class T>
  T* as() const {
    return dynamic_cast<T*>(operation.get());
  }
};

// The operation that produces `value`, if it is a T and `reader` alone needs its result.
template <class T>
T* private_producer(const Value& value, const Node& reader) {
  return value.producer != nullptr && value.is_private_to(reader) ? value.producer->as<T>()
                                                                  : nullptr;
}

// Nodes, kept in topological order. The graph knows only the first output of each.
class Graph {
 public:
  // Unknown sizes each get a new symbol.
  Value& add_value(std::string name, ElementType type, Fact fact);
  Value& add_input(std::string name, ElementType type, Fact fact);
  void set_rank(Value& value, size_t rank);  // for a value that has none
  void add_output(Value& value);
  void replace_output(size_t index, Value& value);

  // Adds a node before `next`, or at the end, and returns its output.
  Value& add_node(std::string name, std::unique_ptr<Operation> operation,
                  std::vector<Value*> inputs, ElementType type, const Node* next = nullptr);

  static void set_inputs(Node& node, std::vector<Value*> inputs);

  // Makes `node` stand for `producer` too, whose result nothing else needs, and removes that.
  void absorb(Node& node, Node& producer, std::unique_ptr<Operation> operation,
              std::vector<Value*> inputs);

  // Its output must be unused.
  void remove(Node& node);

  std::list<Node>& nodes() { return nodes_; }
  const std::list<Node>& nodes() const { return nodes_; }
  const std::vector<std::unique_ptr<Value>>& values() const { return values_; }
  const std::vector<Value*>& inputs() const { return inputs_; }
  const std::vector<Value*>& outputs() const { return outputs_; }

 private:
  std::list<Node> nodes_;
  std::vector<std::unique_ptr<Value>> values_;
  std::vector<Value*> inputs_;
  std::vector<Value*> outputs_;
  uint32_t symbols_ = 0;
};

}  // namespace vulkite
