#include <cmath>

#include "ops/elementwise.h"
#include "ops/linear.h"
#include "passes/passes.h"

namespace vulkite {
namespace {

// The step's operand, if it is a finite constant that varies along the channels alone.
std::optional<std::vector<float>> operand_by_channel(const Node& node, const Step& step,
                                                     size_t channels, size_t later_axes) {
  if (step.operand == Step::Operand::kSaved) return {};
  std::vector<float> values(channels, step.a);
  if (step.reads_tensor()) {
    const Value& operand = *node.inputs[step.input_index()];
    const size_t rank = node.inputs[0]->rank();
    if (!operand.constant || operand.constant->size() != channels || operand.rank() > rank ||
        operand.rank() <= later_axes ||
        !operand.fact.shape[operand.rank() - 1 - later_axes].equals(std::ssize(values))) {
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
bool can_hold(const ConvWeights& weights) {
  if (weights.values.type != ElementType::kFloat16) return true;
  std::vector<float> peaks(weights.scale.size());
  const size_t inputs = weights.values.size() / peaks.size();
  for (size_t index = 0; index < weights.values.size(); ++index) {
    float& peak = peaks[weights.transposed ? index % peaks.size() : index / inputs];
    peak = std::max(peak, std::abs(weights.values.real(index)));
  }
  return std::ranges::equal(peaks, weights.scale, [](float peak, float scale) {
    const float scaled = std::abs(peak * scale);
    return scaled == 0 || (scaled >= std::min(peak, 0x1p-10F) && scaled <= 65504);
  });
}

bool fold_step(ConvWeights& weights, const Node& node, const Step& step, size_t later_axes) {
  const auto operand = operand_by_channel(node, step, weights.bias.size(), later_axes);
  if (!operand) return false;
  const auto apply = [&](std::vector<float>& values, auto operation) {
    std::ranges::transform(values, *operand, values.begin(), operation);
    return true;
  };
  if (step.op == Step::Op::kAdd) return apply(weights.bias, std::plus{});
  if (step.op == Step::Op::kSubtract) return apply(weights.bias, std::minus{});
  return step.op == Step::Op::kMultiply && apply(weights.scale, std::multiplies{}) &&
         apply(weights.bias, std::multiplies{}) && can_hold(weights);
}

}  // namespace

// (W x + b) * s -> (s W) x + s b, and (W x + b) + t -> W x + (b + t), for s and t by channel.
// Batch normalisation and Gemm's C arrive as these steps.
bool fold_channel_affine(Graph& graph, Node& node) {
  const auto* elementwise = node.as<Elementwise>();
  if (elementwise == nullptr || elementwise->chain.empty()) return false;
  Conv* conv = private_producer<Conv>(*node.inputs[0], node);
  auto* linear = private_producer<Linear>(*node.inputs[0], node);
  if (linear != nullptr ? !linear->stage.epilogue.empty() : conv == nullptr || !conv->is_bare())
    return false;
  ConvWeights& weights = linear != nullptr ? linear->stage.weights : conv->stages[0].weights;
  const size_t axes_after_channels = linear != nullptr ? 0 : node.inputs[0]->rank() - 2;
  ConvWeights folded = weights;
  for (const Step& step : elementwise->chain) {
    if (!fold_step(folded, node, step, axes_after_channels)) return false;
  }
  weights = std::move(folded);
  Node& producer = *node.inputs[0]->producer;
  graph.absorb(node, producer, std::move(producer.operation), producer.inputs);
  return true;
}

}  // namespace vulkite
