#pragma once

#include "graph/graph.h"
#include "kernels/program.h"

namespace vulkite {

// A node at the shapes of one plan.
struct Lowering {
  Program& program;
  const Node& node;
  std::vector<Tensor> inputs;
  std::vector<int64_t> output_shape;
  Region weights;  // what pack() returned

  // The output as it will be, but with no memory yet.
  Tensor describe_output() const {
    return {.type = node.output->type, .layout = node.output->layout, .shape = output_shape};
  }

  Tensor add_output() const {
    return program.add_tensor(node.output->type, node.output->layout, output_shape);
  }

  // An output that is only another name for the first input's bytes.
  Tensor alias_input() const {
    Tensor output = describe_output();
    output.region = inputs[0].region;
    return output;
  }
};

// One of the few operations that ONNX's operators are translated to. Other nodes are routines.
class Primitive : public Operation {
 public:
  struct Layouts {
    Layout output = Layout::kRowMajor;
    std::vector<Layout> inputs;  // any will do for those left out
  };

  // Called once, after the layouts of the node's inputs are settled.
  virtual Layouts choose_layouts(const Node& node) = 0;

  // Called once, last of all that read the model's constants.
  virtual std::vector<std::byte> pack(const Abilities& /*abilities*/) { return {}; }

  // Adds the node's dispatches and returns its output. Not called for an empty output.
  virtual Tensor lower(const Lowering& lowering) const = 0;
};

inline Primitive& primitive(const Node& node) { return static_cast<Primitive&>(*node.operation); }

}  // namespace vulkite
