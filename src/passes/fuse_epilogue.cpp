#include "ops/conv.h"
#include "ops/elementwise.h"
#include "passes/chain_join.h"
#include "passes/passes.h"

namespace vulkite {

// chain(Conv(x), r) -> Conv(x, r) with the chain as its epilogue, where r has the result's shape.
bool fuse_epilogue(Graph& graph, Node& node) {
  const auto* elementwise = node.as<Elementwise>();
  if (elementwise == nullptr) return false;
  const Value& result = *node.output;
  if (!std::ranges::all_of(node.inputs, [&](const Value* input) {
        return !input->constant && input->type == result.type &&
               equal_shapes(input->fact.shape, result.fact.shape);
      })) {
    return false;
  }

  for (const Value* link : node.inputs) {
    Conv* conv = private_producer<Conv>(*link, node);
    if (conv == nullptr) continue;
    Node& producer = *link->producer;
    BoundChain epilogue{conv->stages.back().epilogue, producer.inputs};
    epilogue.inputs[0] = nullptr;
    auto joined = join_chains(epilogue, *link, {elementwise->chain, node.inputs}, 1);
    if (!joined) continue;
    conv->stages.back().epilogue = std::move(joined->steps);
    joined->inputs[0] = producer.inputs[0];
    graph.absorb(node, producer, std::move(producer.operation), std::move(joined->inputs));
    return true;
  }
  return false;
}

}  // namespace vulkite
