#pragma once

#include "kernels/conv_weights.h"
#include "ops/importer.h"
#include "ops/primitive.h"
#include "ops/sliding.h"

namespace vulkite {

// One convolution with its bias, and the elementwise steps that follow it.
struct ConvStage {
  // Sets up the weights for a shape that is complete.
  void set_weights(const Constant& values, bool transposed);

  Shape output_shape(const Shape& input) const;

  ConvShape shape;
  Sliding sliding;
  ConvWeights weights;
  Chain epilogue;
  uint64_t packed_bytes = 0;
};

// Convolutions that feed one another: one, or the two or three of an inverted-residual block.
// A product with constant weights is a convolution with no spatial axes. A second input is the
// tensor operand of the last epilogue.
struct Conv : Primitive {
  explicit Conv(ConvStage stage) { stages.push_back(std::move(stage)); }

  // Whether this is one convolution whose result nothing has been fused after.
  bool is_bare() const {
    return stages.size() == 1 && stages[0].epilogue.empty() && !averaged_rank;
  }

  Fact infer(std::span<const Fact> inputs) const override;
  Layouts choose_layouts(const Node& node) override;
  std::vector<std::byte> pack(const Abilities& abilities) override;
  Tensor lower(const Lowering& lowering) const override;

  std::vector<ConvStage> stages;
  // If set, the output has this rank and is the mean over each image. Only with one stage.
  std::optional<size_t> averaged_rank;
};

}  // namespace vulkite
