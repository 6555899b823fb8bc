#pragma once

#include "graph/graph.h"
#include "kernels/chain.h"

namespace vulkite {

// A chain with the values that it reads: its input, and then its tensor operands.
struct BoundChain {
  Chain steps;
  std::vector<Value*> inputs;
};

// One chain that runs `first` and then `second`, which reads the result of `first` as `link`.
// Nothing if that would take too many steps or operands, or a value that is no longer at hand.
// first.inputs[0] may be null, for an input that is not a tensor.
std::optional<BoundChain> join_chains(const BoundChain& first, const Value& link, BoundChain second,
                                      size_t max_operands);

}  // namespace vulkite
