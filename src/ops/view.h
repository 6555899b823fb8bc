#pragma once

#include <functional>

#include "base/error.h"
#include "ops/primitive.h"

namespace vulkite {

inline const std::vector<Dim>& elements_of(const Fact& integers) {
  if (!integers.elements) {
    fail(ErrorCode::kInternal, "an integer tensor has no elements on the host");
  }
  return *integers.elements;
}

// A node that is all shape rule: it renames a tensor's axes, or computes integers on the host.
struct View : Primitive {
  using Rule = std::function<Fact(std::span<const Fact>)>;

  explicit View(Rule shape_rule) : rule(std::move(shape_rule)) {}

  Fact infer(std::span<const Fact> inputs) const override { return rule(inputs); }

  Layouts choose_layouts(const Node& node) override {
    if (!is_float(node.output->type)) return {};
    return {.inputs = {Layout::kRowMajor}};
  }

  Tensor lower(const Lowering& lowering) const override { return lowering.alias_input(); }

  Rule rule;
};

}  // namespace vulkite
