// Broadcast arithmetic, and batch normalisation, which at inference is no more than that.

#include <array>
#include <cmath>

#include "ops/elementwise.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

template <Step::Op kOp>
Value& import_binary(Importer& importer) {
  Value& x = importer.tensor(0);
  return add_binary(importer, kOp, x, importer.tensor(1));
}

Value& import_batch_normalization(Importer& importer) {
  const OnnxNode& node = importer.node();
  if (node.attribute<int64_t>("training_mode", 0) != 0) decline("it is in training mode");
  if (node.attribute<int64_t>("spatial", 1) != 1) decline("its statistics are not by channel");
  Value& input = importer.tensor(0);
  if (input.rank() < 2) decline("its input has no channel axis");
  const std::array parameters{importer.constant(1), importer.constant(2), importer.constant(3),
                              importer.constant(4)};
  const auto& [gamma, beta, mean, variance] = parameters;
  for (const auto& parameter : parameters) {
    if (parameter.shape != std::vector{std::ssize(gamma)} ||
        input.fact.shape[1].differs(std::ssize(gamma))) {
      decline("its parameters do not have one entry a channel");
    }
  }

  std::vector<float> scale(gamma.size());
  std::vector<float> shift(gamma.size());
  const float epsilon = node.attribute("epsilon", 1e-5F);
  for (size_t channel = 0; channel < scale.size(); ++channel) {
    scale[channel] = gamma.real(channel) / std::sqrt(variance.real(channel) + epsilon);
    shift[channel] = beta.real(channel) - mean.real(channel) * scale[channel];
  }
  Shape by_channel(input.rank() - 1, 1);
  by_channel[0] = std::ssize(scale);
  // One node, so that the product is never rounded before the shift cancels most of it.
  return importer.add(
      Elementwise({{.op = Step::Op::kMultiply, .operand = Step::Operand::kFirstTensor},
                   {.op = Step::Op::kAdd, .operand = Step::Operand::kSecondTensor}}),
      {&input, &importer.add_constant(std::move(scale), by_channel),
       &importer.add_constant(std::move(shift), by_channel)});
}

constexpr auto kOps = std::to_array<OpDef>({
    {.name = "Add", .first_version = 7, .import = import_binary<Step::Op::kAdd>},
    {.name = "BatchNormalization", .first_version = 7, .import = import_batch_normalization},
    {.name = "Div", .first_version = 7, .import = import_binary<Step::Op::kDivide>},
    {.name = "Mul", .first_version = 7, .import = import_binary<Step::Op::kMultiply>},
    {.name = "Sub", .first_version = 7, .import = import_binary<Step::Op::kSubtract>},
});

}  // namespace

std::span<const OpDef> arithmetic_ops() { return kOps; }

}  // namespace vulkite
