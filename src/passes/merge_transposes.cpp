#include "ops/transpose.h"
#include "passes/passes.h"

namespace vulkite {

// Transpose(Transpose(x, p), q) -> Transpose(x, r), r[i] = p[q[i]]. Exports from NHWC frameworks
// put inverse pairs between convolutions, and each of the two would copy the whole tensor.
bool merge_transposes(Graph& graph, Node& node) {
  auto* outer = node.as<Transpose>();
  if (outer == nullptr) return false;
  const auto* inner = private_producer<Transpose>(*node.inputs[0], node);
  if (inner == nullptr) return false;

  for (size_t& axis : outer->perm) axis = inner->perm[axis];
  Node& producer = *node.inputs[0]->producer;
  graph.absorb(node, producer, std::move(node.operation), producer.inputs);
  return true;
}

}  // namespace vulkite
