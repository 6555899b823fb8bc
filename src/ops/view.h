#pragma once

#include <functional>

#include "ops/primitive.h"

namespace vulkite {

// A node that is all shape rule: it renames a tensor's axes.
struct View : Primitive {
  using Rule = std::function<Fact(std::span<const Fact>)>;

  explicit View(Rule shape_rule) : rule(std::move(shape_rule)) {}

  Fact infer(std::span<const Fact> inputs) const override { return rule(inputs); }

  Layouts choose_layouts(const Node& /*node*/) override { return {.inputs = {Layout::kRowMajor}}; }

  Tensor lower(const Lowering& lowering) const override { return lowering.alias_input(); }

  Rule rule;
};

}  // namespace vulkite
