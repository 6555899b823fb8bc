#pragma once

#include "ops/conv.h"

namespace vulkite {

// A product with constant weights along the last axis of a row-major tensor, whose rows in and out
// are multiples of kChannelAlignment. A second input is the epilogue's tensor operand. Its shape
// need not be known to match, since a transformer's reshapes lose that proof.
struct Linear : Primitive {
  explicit Linear(ConvStage product) : stage(std::move(product)) {}

  Fact infer(std::span<const Fact> inputs) const override;
  Layouts choose_layouts(const Node& node) override;
  std::vector<std::byte> pack(const Abilities& abilities) override;
  Tensor lower(const Lowering& lowering) const override;

  ConvStage stage;
};

}  // namespace vulkite
