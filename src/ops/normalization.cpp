// Normalisations. Their statistics are in fp32.

#include "ops/normalization.h"

#include <array>
#include <cmath>

#include "kernels/array/fold.h"
#include "ops/elementwise.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using enum Function;

// At inference it is a scale and a shift, which rewrites fold into a convolution.
Value& import_batch_normalization(Importer& importer) {
  const OnnxNode& node = importer.node();
  if (node.attribute<int64_t>("training_mode", 0) != 0) decline("it is in training mode");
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

struct Standardized {
  Array values;
  Array mean;
  Array variance;
  Array inverse_deviation;
};

float epsilon_of(const Call& call) { return call.real("epsilon", 1e-5F); }

Array inverse_root(float epsilon, const Array& variance) {
  return 1 / apply(kSqrt, {variance + epsilon});
}

// The variance is taken of the centred values: E[x x] - mean^2 cancels when the mean is large.
Standardized standardize(float epsilon, const Array& x, const Sizes& axes) {
  const Array centre = mean(x, axes);
  const Array centred = x - centre;
  const Array variance = mean(centred * centred, axes);
  const Array factor = inverse_root(epsilon, variance);
  return {centred * factor, centre, variance, factor};
}

Array by_channel(const Call& call, size_t index) {
  require_shape(call[index], {call[0].size(1)}, call.node.inputs[index].name);
  return along(call[index], 1, call[0].rank());
}

Array scale_channels(const Call& call, const Array& x) {
  return apply(kAdd, {x * by_channel(call, 1), by_channel(call, 2)}, call.output_type());
}

void check_batch_normalization(const OnnxNode& node) {
  if (node.attribute<int64_t>("spatial", 1) != 1) decline("its statistics are not by channel");
  if (node.since_version < 14 && node.outputs.size() > 1) decline("it trains, before opset 14");
  const auto& shape = node.inputs[0].shape;
  if (shape && shape->size() < 2) decline("it has no channel axis");
}

Arrays batch_normalization(const Call& call) {
  const Array& x = call[0];
  const Array centre = by_channel(call, 3);
  const Array variance = by_channel(call, 4);
  if (!call.flag("training_mode")) {
    return {scale_channels(call, (x - centre) * inverse_root(epsilon_of(call), variance))};
  }
  const Standardized batch =
      standardize(epsilon_of(call), x, spliced(axes_between(0, x.rank()), 1, 1, {}));
  const float momentum = call.real("momentum", 0.9F);
  return {scale_channels(call, batch.values),
          flatten(centre * momentum + batch.mean * (1 - momentum)),
          flatten(variance * momentum + batch.variance * (1 - momentum))};
}

Arrays instance_normalization(const Call& call) {
  require(call[0].rank() > 2, "its input has no spatial axes");
  return {scale_channels(
      call, standardize(epsilon_of(call), call[0], axes_between(2, call[0].rank())).values)};
}

Arrays group_normalization(const Call& call) {
  const Array& x = call[0];
  const int64_t groups = call.integer("num_groups", 0);
  require(groups > 0, "it has {} groups", groups);
  const Array grouped = split_axis(x, 1, {groups, x.size(1) / groups});
  const Array values =
      standardize(epsilon_of(call), grouped, axes_between(2, grouped.rank())).values;
  return {scale_channels(call, reshape(values, x.shape))};
}

template <bool kCentres>
Arrays layer_normalization(const Call& call) {
  call.require_assumed_rank(call[0].rank());
  LayerNorm norm{.first_axis = call.axis(-1),
                 .epsilon = epsilon_of(call),
                 .centres = kCentres,
                 .gain = call[1],
                 .may_widen = call.node.attributes.contains(kAssumedRank),  // it was spelled out
                 .output_type = call.output_type()};
  if (call.has(2)) norm.shift = call[2];
  return layer_norm(call[0], norm, !call.node.has_output(1) && !call.node.has_output(2));
}

Arrays lp_normalization(const Call& call) {
  const Array& x = call[0];
  const Sizes axes{call.integer("axis", -1)};
  const int64_t p = call.integer("p", 2);
  require(p == 1 || p == 2, "its p is {}, not 1 or 2", p);
  const Array norm = p == 1 ? sum(apply(kAbs, {x}), axes) : apply(kSqrt, {sum(x * x, axes)});
  return {select(equal(norm, 0), 0, x / norm)};
}

Arrays mean_variance_normalization(const Call& call) {
  const Standardized all =
      standardize(epsilon_of(call), call[0], call.node.attribute("axes", Sizes{0, 2, 3}));
  return {(call[0] - all.mean) / (apply(kSqrt, {all.variance}) + 1e-9F)};
}

Arrays local_response_normalization(const Call& call) {
  const Array& x = call[0];
  const int64_t size = call.integer("size", 0);
  require(size > 0, "its size is {}", size);
  const int64_t before = std::min((size - 1) / 2, x.size(1));
  const int64_t taps = std::min(size, 2 * x.size(1) + 1);
  const Array energy =
      fold_windows(kAdd, x * x, 1, {.count = x.size(1), .first = -before, .taps = taps});
  const Array base =
      energy * (call.real("alpha", 1e-4F) / static_cast<float>(size)) + call.real("bias", 1);
  return {x * apply(kPower, {base, -call.real("beta", 0.75F)})};
}

constexpr auto kNormalizationOps = std::to_array<OpDef>({
    {"BatchNormalization", batch_normalization, 7, import_batch_normalization,
     check_batch_normalization},
    {"GroupNormalization", group_normalization, 21},
    {"InstanceNormalization", instance_normalization, 6},
    {"LayerNormalization", layer_normalization<true>, 17},
    {"LpNormalization", lp_normalization},
    {"LRN", local_response_normalization},
    {"MeanVarianceNormalization", mean_variance_normalization, 9},
    {"RMSNormalization", layer_normalization<false>},
    {"SimplifiedLayerNormalization", layer_normalization<false>},
});

}  // namespace

Arrays layer_norm(const Array& input, const LayerNorm& norm, bool only_result) {
  if (only_result) {
    if (const auto fused = fused_layer_norm(input, norm)) return {*fused};
  }
  const Array x = norm.skip ? input + *norm.skip : input;
  const Sizes axes = axes_between(norm.first_axis, x.rank());
  const auto fitted = [&](const Array& y) { return norm.may_widen ? y : broadcast_to(y, x.shape); };
  const Array gain = fitted(norm.gain);
  if (!norm.centres) {
    const Array factor = inverse_root(norm.epsilon, mean(x * x, axes));
    return {apply(kMultiply, {x * factor, gain}, norm.output_type), factor};
  }
  const Standardized layer = standardize(norm.epsilon, x, axes);
  Array y = layer.values * gain;
  if (norm.shift) y = apply(kAdd, {y, fitted(*norm.shift)}, norm.output_type);
  return {y, layer.mean, layer.inverse_deviation};
}

std::span<const OpDef> normalization_ops() { return kNormalizationOps; }

}  // namespace vulkite
