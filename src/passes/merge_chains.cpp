#include "ops/elementwise.h"
#include "passes/chain_join.h"
#include "passes/passes.h"

namespace vulkite {

// g(f(x)) -> one chain, with f(x) never stored. So Mul(x, Sigmoid(x)) reads x once.
bool merge_chains(Graph& graph, Node& node) {
  const auto* second = node.as<Elementwise>();
  if (second == nullptr) return false;
  for (const Value* link : node.inputs) {
    const auto* first = private_producer<Elementwise>(*link, node);
    if (first == nullptr || first->rounds) continue;
    Node& producer = *link->producer;
    auto joined =
        join_chains({first->chain, producer.inputs}, *link, {second->chain, node.inputs}, 2);
    if (!joined) continue;
    graph.absorb(node, producer,
                 std::make_unique<Elementwise>(std::move(joined->steps), second->rounds),
                 std::move(joined->inputs));
    return true;
  }
  return false;
}

}  // namespace vulkite
