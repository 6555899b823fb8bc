#pragma once

#include "ops/primitive.h"

namespace vulkite {

struct Pad : Primitive {
  Fact infer(std::span<const Fact> inputs) const override;
  Layouts choose_layouts(const Node& node) override { return {.output = node.inputs[0]->layout}; }
  Tensor lower(const Lowering& lowering) const override;

  std::vector<int64_t> before;  // by axis; negative crops
  std::vector<int64_t> after;
  float fill = 0;
};

}  // namespace vulkite
