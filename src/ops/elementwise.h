#pragma once

#include "kernels/chain.h"
#include "ops/importer.h"
#include "ops/primitive.h"

namespace vulkite {

// chain(first input), broadcast with the other inputs, which are its tensor operands.
struct Elementwise : Primitive {
  explicit Elementwise(Chain steps, bool rounds = false)
      : chain(std::move(steps)), rounds(rounds) {}

  Fact infer(std::span<const Fact> inputs) const override;
  Layouts choose_layouts(const Node& node) override;
  Tensor lower(const Lowering& lowering) const override;

  Chain chain;
  bool rounds;  // it ends in a cast down to fp16, which is there for its rounding
};

// The same tensor in the layout that the node's output has.
struct Relayout : Primitive {
  Fact infer(std::span<const Fact> inputs) const override { return inputs[0]; }
  Layouts choose_layouts(const Node& node) override { return {.output = node.output->layout}; }
  Tensor lower(const Lowering& lowering) const override;
};

Value& add_step(Importer& importer, Value& x, const Step& step);

// op(x, y), where a constant scalar becomes an immediate.
Value& add_binary(Importer& importer, Step::Op op, Value& x, Value& y);

}  // namespace vulkite
