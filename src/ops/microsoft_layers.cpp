// What ONNX Runtime's transformer optimiser makes of activations and norms, in com.microsoft.

#include <array>

#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
#include "ops/normalization.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

constexpr float kDefaultEpsilon = 1e-12F;

std::vector<OnnxNode> biased_gelu(const OnnxNode& node, const std::string& approximation) {
  std::vector<OnnxNode> steps;
  OnnxValue x = node.inputs[0];
  if (node.has_input(1)) {
    x = node.outputs[0].part(0, x.rank());
    steps.push_back(node.step("Add", node.inputs, x));
  }
  steps.push_back(node.step("Gelu", {x}, node.outputs[0], {{"approximate", approximation}}));
  return steps;
}

std::vector<OnnxNode> microsoft_gelu(const OnnxNode& node) { return biased_gelu(node, "none"); }

std::vector<OnnxNode> fast_gelu(const OnnxNode& node) { return biased_gelu(node, "tanh"); }

std::vector<OnnxNode> quick_gelu(const OnnxNode& node) {
  return {node.step("Swish", node.inputs, node.outputs[0],
                    {{"alpha", node.attribute("alpha", 1.702F)}})};
}

void check_skip_norm(const OnnxNode& node) {
  if (node.has_output(1) || node.has_output(2)) decline("it gives its statistics");
}

// The sum stays in fp32: the residuals of language models outgrow fp16.
template <bool kCentres>
Arrays skip_norm(const Call& call) {
  constexpr size_t kBias = kCentres ? 4 : 3;
  const Array& x = call[0];
  const Array skip = broadcast_to(call.has(kBias) ? call[1] + call[kBias] : call[1], x.shape);
  LayerNorm norm{.first_axis = x.axis(-1),
                 .epsilon = call.real("epsilon", kDefaultEpsilon),
                 .centres = kCentres,
                 .skip = skip,
                 .gain = call[2],
                 .output_type = call.output_type()};
  if (kCentres && call.has(3)) norm.shift = call[3];
  return {layer_norm(x, norm)[0], {}, {}, apply(Function::kAdd, {x, skip}, call.output_type())};
}

Array look_up(const Array& table, const Array& ids) {
  require_shape(table, {-1, -1}, "a table of embeddings");
  require_within(ids, 0, table.size(0) - 1, "the id {} is outside its table");
  return take(table, 0, ids);
}

Arrays embed_layer_norm(const Call& call) {
  const Array& ids = call[0];
  require_shape(ids, {-1, -1}, "its list of ids");
  const Array positions = call.has(8) ? call[8] : iota(call.program, ids.size(1));
  Array total = look_up(call[2], ids) + look_up(call[3], positions);
  if (call.has(1)) total = total + look_up(call[4], call[1]);
  const Array y = layer_norm(total, {.first_axis = 2,
                                     .epsilon = call.real("epsilon", kDefaultEpsilon),
                                     .gain = call[5],
                                     .shift = call[6],
                                     .output_type = call.output_type()})[0];
  const Array lengths = call.has(7)
                            ? flatten(sum(cast(equal(call[7], 1), ElementType::kInt32), {1}))
                            : filled(call.program, ElementType::kInt32, {ids.size(0)}, 0);
  return {y, lengths, total};
}

constexpr auto kMicrosoftLayerOps = std::to_array<OpDef>({
    {.name = "BiasGelu", .expand = microsoft_gelu},
    {"EmbedLayerNormalization", embed_layer_norm},
    {.name = "FastGelu", .expand = fast_gelu},
    {.name = "Gelu", .expand = microsoft_gelu},
    {.name = "QuickGelu", .expand = quick_gelu},
    {.name = "SkipLayerNormalization", .routine = skip_norm<true>, .check = check_skip_norm},
    {.name = "SkipSimplifiedLayerNormalization",
     .routine = skip_norm<false>,
     .check = check_skip_norm},
});

}  // namespace

std::span<const OpDef> microsoft_layer_ops() { return kMicrosoftLayerOps; }

}  // namespace vulkite
