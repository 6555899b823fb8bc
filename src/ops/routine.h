#pragma once

#include "graph/graph.h"
#include "ops/call.h"

namespace vulkite {

// A node that is worked out on arrays while each plan is made, so it needs to know no rank or size
// before then. It reads any layout, and no rewrite looks inside it.
struct Routine : Operation {
  // Gives the node's outputs in order, in any types. Those that nothing reads cost no dispatch.
  using Body = Arrays (*)(const Call&);

  Routine(Body work, OnnxNode node);

  Fact infer(std::span<const Fact> /*inputs*/) const override { return first_output; }

  // Takes the inputs that exist, and gives each output in the type that the model says.
  Arrays run(Program& program, Arrays inputs) const;

  Body body;
  OnnxNode onnx;
  Fact first_output;
  std::vector<const Value*> outputs;  // all but the first have no producer in the graph
};

// An array for a value whose sizes are all known, with its elements if they are known too.
Array describe_array(Program& program, const Value& value);

}  // namespace vulkite
