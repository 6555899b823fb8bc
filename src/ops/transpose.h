#pragma once

#include <algorithm>

#include "ops/primitive.h"

namespace vulkite {

struct Transpose : Primitive {
  explicit Transpose(std::vector<size_t> order) : perm(std::move(order)) {}

  bool is_identity() const { return std::ranges::is_sorted(perm); }

  Fact infer(std::span<const Fact> inputs) const override;
  Layouts choose_layouts(const Node& node) override;
  Tensor lower(const Lowering& lowering) const override;

  std::vector<size_t> perm;
};

}  // namespace vulkite
