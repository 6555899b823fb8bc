#include <unordered_map>

#include "ops/elementwise.h"
#include "passes/passes.h"

namespace vulkite {

// Each node says what it needs and gives; where that is not what is there, a Relayout goes between.
void assign_layouts(Graph& graph) {
  std::unordered_map<const Value*, Value*> in_other_layout;
  const auto in_layout = [&](Value* value, Layout layout, const Node* next) {
    if (value->layout == layout) return value;
    Value*& converted = in_other_layout[value];
    if (converted == nullptr) {
      const std::string& source = value->producer != nullptr ? value->producer->name : value->name;
      converted = &graph.add_node("layout of " + source, std::make_unique<Relayout>(), {value},
                                  value->type, next);
      converted->layout = layout;
    }
    return converted;
  };

  for (Node& node : graph.nodes()) {
    if (node.as<Routine>() != nullptr) continue;
    const Primitive::Layouts layouts = primitive(node).choose_layouts(node);
    std::vector<Value*> inputs = node.inputs;
    for (size_t index = 0; index < std::min(inputs.size(), layouts.inputs.size()); ++index) {
      inputs[index] = in_layout(inputs[index], layouts.inputs[index], &node);
    }
    if (inputs != node.inputs) Graph::set_inputs(node, std::move(inputs));
    node.output->layout = layouts.output;
  }
  for (size_t index = 0; index < graph.outputs().size(); ++index) {
    Value* output = in_layout(graph.outputs()[index], Layout::kRowMajor, nullptr);
    if (output != graph.outputs()[index]) graph.replace_output(index, *output);
  }
}

}  // namespace vulkite
