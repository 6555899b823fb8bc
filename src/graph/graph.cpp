#include "graph/graph.h"

#include <algorithm>
#include <utility>

namespace vulkite {

bool Value::is_private_to(const Node& node) const {
  return !is_output &&
         std::ranges::all_of(readers, [&](const Node* reader) { return reader == &node; });
}

Value& Graph::add_value(std::string name, ElementType type, Fact fact) {
  for (Dim& dim : fact.shape) {
    if (dim.is_unknown()) dim = Dim::symbol(symbols_++);
  }
  return *values_.emplace_back(std::make_unique<Value>(
      Value{.id = values_.size(), .name = std::move(name), .type = type, .fact = std::move(fact)}));
}

Value& Graph::add_input(std::string name, ElementType type, Fact fact) {
  return *inputs_.emplace_back(&add_value(std::move(name), type, std::move(fact)));
}

void Graph::set_rank(Value& value, size_t rank) {
  while (value.rank() < rank) value.fact.shape.push_back(Dim::symbol(symbols_++));
  value.has_rank = true;
}

void Graph::add_output(Value& value) {
  value.is_output = true;
  outputs_.push_back(&value);
}

void Graph::replace_output(size_t index, Value& value) {
  Value* old = std::exchange(outputs_[index], &value);
  old->is_output = std::ranges::contains(outputs_, old);
  value.is_output = true;
}

Value& Graph::add_node(std::string name, std::unique_ptr<Operation> operation,
                       std::vector<Value*> inputs, ElementType type, const Node* next) {
  std::vector<Fact> facts(inputs.size());
  std::ranges::transform(inputs, facts.begin(), &Value::fact);
  Value& output = add_value(name, type, operation->infer(facts));

  const auto position = nodes_.insert(
      next != nullptr ? next->position : nodes_.end(),
      Node{.name = std::move(name), .operation = std::move(operation), .output = &output});
  position->position = position;
  output.producer = &*position;
  set_inputs(*position, std::move(inputs));
  return output;
}

void Graph::set_inputs(Node& node, std::vector<Value*> inputs) {
  for (Value* input : node.inputs) std::erase(input->readers, &node);
  node.inputs = std::move(inputs);
  for (Value* input : node.inputs) input->readers.push_back(&node);
}

void Graph::absorb(Node& node, Node& producer, std::unique_ptr<Operation> operation,
                   std::vector<Value*> inputs) {
  // One ONNX node may have become several.
  if (!producer.name.ends_with(node.name)) producer.name += " + " + node.name;
  node.name = std::move(producer.name);
  node.operation = std::move(operation);
  set_inputs(node, std::move(inputs));
  remove(producer);
}

void Graph::remove(Node& node) {
  set_inputs(node, {});
  node.output->producer = nullptr;
  nodes_.erase(node.position);
}

}  // namespace vulkite
