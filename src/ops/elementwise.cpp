#include "ops/elementwise.h"

#include "kernels/elementwise.h"

namespace vulkite {

Fact Elementwise::infer(std::span<const Fact> inputs) const {
  Shape shape = inputs[0].shape;
  for (const Fact& input : inputs.subspan(1)) shape = broadcast_shapes(shape, input.shape);
  return {.shape = std::move(shape)};
}

Primitive::Layouts Elementwise::choose_layouts(const Node& node) {
  const bool follows = std::ranges::any_of(node.inputs, [&](const Value* input) {
    return input->layout == Layout::kChannelsLast && input->rank() == node.output->rank();
  });
  return {.output = follows ? Layout::kChannelsLast : Layout::kRowMajor};
}

Tensor Elementwise::lower(const Lowering& lowering) const {
  Tensor output = lowering.add_output();
  std::vector<StridedTensor> inputs;
  inputs.reserve(lowering.inputs.size());
  for (const Tensor& input : lowering.inputs) {
    inputs.push_back(broadcast(input, output.shape.size()));
  }
  add_elementwise(lowering.program, chain, inputs, output);
  return output;
}

Tensor Relayout::lower(const Lowering& lowering) const {
  if (lowering.inputs[0].is_dense() && lowering.describe_output().is_dense()) {
    return lowering.alias_input();
  }
  Tensor output = lowering.add_output();
  add_copy(lowering.program, lowering.inputs[0], output);
  return output;
}

Value& add_step(Importer& importer, Value& x, const Step& step) {
  return importer.add(Elementwise({step}), {&x});
}

Value& add_binary(Importer& importer, Step::Op op, Value& x, Value& y) {
  // A constant is always the operand, so that rewrites find it in one place.
  const bool mirrored = x.constant && !y.constant;
  Value& input = mirrored ? y : x;
  Value& operand = mirrored ? x : y;
  Step step = mirrored ? Step{.op = op}.mirrored() : Step{.op = op};
  if (operand.constant && operand.constant->size() == 1 && operand.rank() <= input.rank()) {
    step.a = operand.constant->real(0);
    return add_step(importer, input, step);
  }
  if (&input == &operand) {
    step.operand = Step::Operand::kSaved;
    return add_step(importer, input, step);
  }
  step.operand = Step::Operand::kFirstTensor;
  return importer.add(Elementwise({step}), {&input, &operand});
}

}  // namespace vulkite
