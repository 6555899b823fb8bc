#include "ops/elementwise.h"
#include "ops/linear.h"
#include "passes/chain_join.h"
#include "passes/passes.h"

namespace vulkite {
namespace {

Chain& epilogue_of(Conv& conv) { return conv.stages.back().epilogue; }
Chain& epilogue_of(Linear& linear) { return linear.stage.epilogue; }

template <class Product>
bool fuse(Graph& graph, Node& node, bool (*suits)(const Shape& input, const Shape& result)) {
  const auto* elementwise = node.as<Elementwise>();
  if (elementwise == nullptr) return false;
  const Value& result = *node.output;
  if (!std::ranges::all_of(node.inputs, [&](const Value* input) {
        return !input->constant && input->type == result.type &&
               suits(input->fact.shape, result.fact.shape);
      })) {
    return false;
  }

  for (const Value* link : node.inputs) {
    auto* product = private_producer<Product>(*link, node);
    if (product == nullptr) continue;
    Node& producer = *link->producer;
    BoundChain epilogue{epilogue_of(*product), producer.inputs};
    epilogue.inputs[0] = nullptr;
    auto joined = join_chains(epilogue, *link, {elementwise->chain, node.inputs}, 1);
    if (!joined) continue;
    epilogue_of(*product) = std::move(joined->steps);
    joined->inputs[0] = producer.inputs[0];
    graph.absorb(node, producer, std::move(producer.operation), std::move(joined->inputs));
    return true;
  }
  return false;
}

}  // namespace

// chain(Conv(x), r) -> Conv(x, r) with the chain as its epilogue, where r has the result's shape.
bool fuse_epilogue(Graph& graph, Node& node) { return fuse<Conv>(graph, node, equal_shapes); }

// The same for a Linear, which copes with an r that turns out to have another shape.
bool fuse_linear_epilogue(Graph& graph, Node& node) {
  return fuse<Linear>(graph, node, may_be_equal);
}

}  // namespace vulkite
