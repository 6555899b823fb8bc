#include <cmath>

#include "ops/conv.h"
#include "ops/elementwise.h"
#include "passes/passes.h"

namespace vulkite {
namespace {

// The step's operand, if it is a finite constant that varies along the channels alone.
std::optional<std::vector<float>> operand_by_channel(const Node& node, const Step& step,
                                                     size_t channels) {
  if (step.operand == Step::Operand::kSaved) return {};
  std::vector<float> values(channels, step.a);
  if (step.reads_tensor()) {
    const Value& operand = *node.inputs[1];
    const size_t rank = node.inputs[0]->rank();
    if (!operand.constant || operand.constant->size() != channels || operand.rank() > rank ||
        operand.rank() + 1 < rank ||
        !operand.fact.shape[operand.rank() + 1 - rank].equals(std::ssize(values))) {
      return {};
    }
    for (size_t channel = 0; channel < channels; ++channel) {
      values[channel] = operand.constant->real(channel);
    }
  }
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) return {};
  return values;
}

// Scaled halves must neither overflow nor sink among the subnormals, which have fewer digits.
bool can_hold(const ConvWeights& weights, const std::vector<float>& scale) {
  if (weights.values.type != ElementType::kFloat16) return true;
  const size_t inputs = weights.values.size() / scale.size();
  float peak = 0;
  for (size_t index = 0; index < weights.values.size(); ++index) {
    const size_t channel = weights.transposed ? index % scale.size() : index / inputs;
    peak = std::max(peak, std::abs(weights.values.real(index) * scale[channel]));
  }
  return peak >= 0x1p-10F && peak <= 65504;
}

}  // namespace

// (W x + b) * s -> (s W) x + s b, and (W x + b) + t -> W x + (b + t), for s and t by channel.
// Batch normalisation and Gemm's C arrive as these steps.
bool fold_channel_affine(Graph& graph, Node& node) {
  const auto* elementwise = node.as<Elementwise>();
  if (elementwise == nullptr || elementwise->chain.size() != 1) return false;
  const Step& step = elementwise->chain[0];
  Conv* conv = private_producer<Conv>(*node.inputs[0], node);
  if (conv == nullptr || !conv->is_bare()) return false;
  ConvWeights& weights = conv->stages[0].weights;
  const auto operand = operand_by_channel(node, step, weights.bias.size());
  if (!operand) return false;

  if (step.op == Step::Op::kMultiply) {
    std::vector<float> scale = weights.scale;
    std::ranges::transform(scale, *operand, scale.begin(), std::multiplies{});
    if (!can_hold(weights, scale)) return false;
    weights.scale = std::move(scale);
    std::ranges::transform(weights.bias, *operand, weights.bias.begin(), std::multiplies{});
  } else if (step.op == Step::Op::kAdd) {
    std::ranges::transform(weights.bias, *operand, weights.bias.begin(), std::plus{});
  } else if (step.op == Step::Op::kSubtract) {
    std::ranges::transform(weights.bias, *operand, weights.bias.begin(), std::minus{});
  } else {
    return false;
  }
  Node& producer = *node.inputs[0]->producer;
  graph.absorb(node, producer, std::move(producer.operation), producer.inputs);
  return true;
}

}  // namespace vulkite
