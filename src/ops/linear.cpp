#include "ops/linear.h"

#include <array>
#include <bit>

#include "kernels/elementwise.h"

namespace vulkite {

Fact Linear::infer(std::span<const Fact> inputs) const {
  Shape shape = inputs[0].shape;
  if (shape.back().differs(stage.shape.input_channels)) {
    fail(ErrorCode::kInvalidArgument, "the input {} has rows of {}, and the weights take {}",
         describe(shape), shape.back().number(), stage.shape.input_channels);
  }
  shape.back() = stage.shape.output_channels;
  return {.shape = inputs.size() > 1 ? broadcast_shapes(shape, inputs[1].shape) : shape};
}

Primitive::Layouts Linear::choose_layouts(const Node& /*node*/) {
  return {.inputs = {Layout::kRowMajor, Layout::kRowMajor}};
}

std::vector<std::byte> Linear::pack(const Abilities& abilities) {
  return pack_conv_weights(stage.shape, std::exchange(stage.weights, {}), abilities);
}

Tensor Linear::lower(const Lowering& lowering) const {
  const Tensor& input = lowering.inputs[0];
  const int64_t rows = element_count(input.shape) / stage.shape.input_channels;
  const std::span symbolic(lowering.node.inputs[0]->fact.shape);
  const bool fixed = std::ranges::all_of(symbolic.first(symbolic.size() - 1), &Dim::is_number);
  ConvJob job{.shape = stage.shape,
              .extent = {.images = rows},
              .nominal = {.images = fixed ? rows
                                          : static_cast<int64_t>(
                                                std::bit_ceil(static_cast<uint64_t>(rows)))},
              .weights = lowering.weights};
  const Sizes shape =
      spliced(input.shape, input.shape.size() - 1, 1, {stage.shape.output_channels});
  Tensor output = lowering.add_output();
  if (lowering.inputs.size() > 1 && lowering.inputs[1].shape != shape) {
    const Tensor product = lowering.program.add_tensor(output.type, Layout::kRowMajor, shape);
    add_conv(lowering.program, job, input, product);
    const size_t rank = output.shape.size();
    add_elementwise(lowering.program, stage.epilogue,
                    std::array{broadcast(product, rank), broadcast(lowering.inputs[1], rank)},
                    output);
    return output;
  }
  job.epilogue = stage.epilogue;
  if (lowering.inputs.size() > 1) job.operand = lowering.inputs[1].region;
  add_conv(lowering.program, job, input, output);
  return output;
}

}  // namespace vulkite
