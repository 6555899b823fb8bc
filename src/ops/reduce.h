#pragma once

#include "kernels/reduce.h"
#include "ops/primitive.h"

namespace vulkite {

// Adjacent axes, from `first` up to but not including `end`.
struct AxisRange {
  size_t first = 0;
  size_t end = 0;

  // A row-major tensor of this shape, with these axes as its rows.
  ReducedView view(std::span<const int64_t> shape) const;
};

struct Reduce : Primitive {
  Reduce(Reduction kind, AxisRange range, bool keep)
      : reduction(kind), axes(range), keeps_axes(keep) {}

  bool is_over_image(const Value& input) const {
    return axes.first == 2 && axes.end == input.rank();
  }

  Fact infer(std::span<const Fact> inputs) const override;
  Layouts choose_layouts(const Node& node) override;
  Tensor lower(const Lowering& lowering) const override;

  Reduction reduction;
  AxisRange axes;
  bool keeps_axes;
};

}  // namespace vulkite
