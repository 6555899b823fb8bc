// Attention and what goes with it, spelled out as products.

#include "kernels/array/attention.h"

#include <array>
#include <limits>

#include "kernels/array/fold.h"
#include "kernels/array/matmul.h"
#include "ops/op_def.h"
#include "ops/sequences.h"

namespace vulkite {
namespace {

using enum Function;

constexpr float kMasked = -std::numeric_limits<float>::infinity();

Array as_heads(const Call& call, size_t index, const char* attribute) {
  return call[index].rank() == 4 ? call[index]
                                 : split_heads(call[index], call.integer(attribute, 0));
}

// a is [batch, heads, rows, depth]. Each of b's heads serves a group of those.
Array group_heads(const Array& a, const Array& b) {
  const int64_t heads = b.size(1);
  require(heads > 0 && a.size(1) % heads == 0, "{} heads cannot share {}", a.size(1), heads);
  require(a.size(0) == b.size(0), "its inputs differ in batch size");
  return split_axis(a, 1, {heads, a.size(1) / heads});
}

Array multiply_heads(const Array& a, const Array& b) {
  return merge_axes(matmul(group_heads(a, b), unsqueeze(b, 2)), 1, 3);
}

// What is added to the scores, if anything.
std::optional<Array> attention_bias(const Call& call, const Sizes& scores) {
  const int64_t queries = scores[2];
  const int64_t keys = scores[3];
  std::optional<Array> bias;
  const auto keep = [&](const Array& allowed) {
    bias = select(allowed, bias.value_or(0.0F), kMasked);
  };
  if (call.has(3)) {
    const Array mask = call[3].type == ElementType::kBool ? select(call[3], 0.0F, kMasked)
                                                          : cast(call[3], ElementType::kFloat32);
    bias = pad(mask, mask.axis(-1), 0, keys - mask.size(-1), kMasked);
  }
  Array keys_before = call.has(4) ? call[4].size(2) : 0;
  if (call.has(6)) {
    require(!call.has(4), "it has both a past and a count of keys");
    require_shape(call[6], {scores[0]}, "its count of keys");
    require_within(call[6], 0, keys, "the count {} is not within its keys");
    keep(iota(call.program, keys) < along(call[6], 0, 4));
    keys_before = along(call[6], 0, 4) - queries;
  }
  const int64_t left = call.integer("left_window_size", -1);
  const int64_t right = call.flag("is_causal") ? 0 : call.integer("right_window_size", -1);
  const Array ahead = number_diagonals(call.program, queries, keys) - keys_before;
  if (left >= 0) keep(-left <= ahead);
  if (right >= 0) keep(ahead <= right);
  return bias;
}

Arrays attention(const Call& call) {
  const Array queries = as_heads(call, 0, "q_num_heads");
  Array keys = as_heads(call, 1, "kv_num_heads");
  Array values = as_heads(call, 2, "kv_num_heads");
  if (call.has(4) || call.has(5)) {
    keys = concat({call[4], keys}, 2);
    values = concat({call[5], values}, 2);
  }
  const float scale = call.real("scale", default_scale(queries));
  const float cap = call.real("softcap", 0);
  const Sizes scores = spliced(queries.shape, 3, 1, {keys.size(2)});
  const std::optional<Array> bias = attention_bias(call, scores);
  const auto as_output = [&](const Array& y) { return call[0].rank() == 4 ? y : join_heads(y); };
  if (cap <= 0 && !call.node.has_output(3)) {
    require_shape(values, spliced(keys.shape, 3, 1, {-1}), "its array of values");
    Scoring scoring{.scale = scale, .zeroed = ZeroedRows::kMasked};
    if (bias) scoring.bias = group_heads(broadcast_to(*bias, scores), keys);
    const Array y = attend(group_heads(queries, keys), unsqueeze(move_axis(keys, 2, 3), 2),
                           unsqueeze(values, 2), scoring);
    return {as_output(merge_axes(y, 1, 3)), keys, values};
  }

  // The scores at each stage, numbered as qk_matmul_output_mode does.
  const Array raw = multiply_heads(queries, move_axis(keys, 2, 3)) * scale;
  const Array capped = cap > 0 ? apply(kTanh, {raw / cap}) * cap : raw;
  const Array biased = bias ? capped + broadcast_to(*bias, raw.shape) : capped;
  Array weights = softmax(biased, 3);
  if (bias) weights = select(equal(reduce(kMax, *bias, {-1}), kMasked), 0, weights);

  const Array y = multiply_heads(weights, values);
  const Arrays stages{raw, capped, biased, weights};
  const auto mode = static_cast<size_t>(call.integer("qk_matmul_output_mode", 0));
  require(mode < stages.size(), "its qk_matmul_output_mode is not 0 to 3");
  return {as_output(y), keys, values, stages[mode]};
}

Arrays rotary_embedding(const Call& call) {
  const Array x = as_heads(call, 0, "num_heads");
  const int64_t given = call.integer("rotary_embedding_dim", 0);
  const int64_t pairs = (given == 0 ? x.size(3) : given) / 2;
  if (call.has(3)) {
    require_within(call[3], 0, call[1].size(0) - 1, "the position {} is outside its cache");
    require_shape(call[2], call[1].shape, "its cache of sines");
  }
  const auto by_position = [&](const Array& cache) {
    const Array rows = call.has(3) ? take(cache, 0, call[3]) : cache;
    require_shape(rows, {x.size(0), x.size(2), pairs}, "a cache, at the positions,");
    return unsqueeze(rows, 1);
  };
  const Array y =
      rotate_heads(x, by_position(call[1]), by_position(call[2]), call.flag("interleaved"));
  return {call[0].rank() == 4 ? y : join_heads(y)};
}

// The state is [batch, heads, key size, value size], and is updated one step at a time.
Arrays linear_attention(const Call& call) {
  const int64_t heads = call.integer("kv_num_heads", 0);
  const Array queries = split_heads(call[0], call.integer("q_num_heads", 0));
  const Array keys = split_heads(call[1], heads);
  const Array values = split_heads(call[2], heads);
  const auto rule = call.choice("update_rule", {"gated_delta", "linear", "gated", "delta"});
  require(call.has(4) == rule.starts_with("gated") && call.has(5) == rule.ends_with("delta"),
          "its inputs do not suit the rule '{}'", rule);
  require(keys.size(2) == queries.size(2) && values.size(2) == queries.size(2),
          "its inputs differ in length");
  const Sizes state_shape{keys.size(0), heads, keys.size(3), values.size(3)};
  Array state = call.input_or(3, filled(call.program, ElementType::kFloat32, state_shape, 0));
  require_shape(state, state_shape, "its past state");
  const Array decays = call.has(4) ? apply(kExp, {split_heads(call[4], heads)}) : Array();
  const Array rates =
      call.has(5) ? split_heads(call[5], call[5].size(2) == 1 ? 1 : heads) : Array();

  StepJoiner outputs(2);
  // For a sequence of no steps.
  outputs.add(filled(call.program, ElementType::kFloat32,
                     {queries.size(0), queries.size(1), 0, values.size(3)}, 0));
  for (int64_t time = 0; time < queries.size(2); ++time) {
    const auto now = [&](const Array& x) { return slice(x, 2, time, 1); };
    if (call.has(4)) state = state * move_axis(now(decays), 3, 2);
    Array value = now(values);
    if (call.has(5)) value = now(rates) * (value - matmul(now(keys), state));
    state = state + move_axis(now(keys), 3, 2) * value;
    outputs.add(multiply_heads(now(queries), state));
  }
  const float scale = call.real("scale", 0);
  return {join_heads(outputs.result()) * (scale != 0 ? scale : default_scale(queries)), state};
}

constexpr auto kAttentionOps = std::to_array<OpDef>({
    {"Attention", attention},
    {"LinearAttention", linear_attention},
    {"RotaryEmbedding", rotary_embedding},
});

}  // namespace

std::span<const OpDef> attention_ops() { return kAttentionOps; }

}  // namespace vulkite
