// The attention operators of com.microsoft, and the engine's own forms that they are built from.

#include <array>
#include <limits>

#include "kernels/array/attention.h"
#include "ops/op_def.h"
#include "ops/sequences.h"

namespace vulkite {
namespace {

// Which keys count, as [batch, 1, queries or 1, keys].
Array allowed_keys(const Array& mask, int64_t batch, int64_t queries, int64_t keys) {
  if (mask.rank() == 3) {
    require_shape(mask, {batch, queries, keys}, "its mask");
    return unsqueeze(0 < mask, 1);
  }
  if (mask.rank() == 2) {
    require(mask.size(0) == batch || mask.size(0) == 1, "its mask is not for {} sequences", batch);
    return unsqueeze(unsqueeze(broadcast_to(0 < mask, {batch, keys}), 1), 1);
  }
  // Where each sequence ends, and then perhaps where each starts. Of the form with offsets for
  // packed sequences, the CPU provider reads only the ends.
  require(mask.shape == Sizes{batch} || mask.shape == Sizes{2 * batch} ||
              mask.shape == Sizes{3 * batch + 2},
          "its mask is not a list of bounds for {} sequences", batch);
  const Array key = iota(*mask.program, keys);
  Array before_end = key < along(slice(mask, 0, 0, batch), 0, 4);
  if (mask.size(0) != 2 * batch) return before_end;
  return before_end & (along(slice(mask, 0, batch, batch), 0, 4) <= key);
}

// The keys and values include the past. `mask` and `bias` are the places of those inputs.
Array attend_with_masks(const Call& call, const Arrays& heads, int64_t past, size_t mask,
                        size_t bias) {
  const Array& queries = heads[0];
  const int64_t keys = heads[1].size(2);
  require(heads[1].size(0) == queries.size(0) && heads[2].size(0) == queries.size(0),
          "its inputs differ in batch size");
  const float scale = call.real("scale", 0);
  Scoring scoring{.scale = scale != 0 ? scale : default_scale(queries)};
  if (call.has(mask)) {
    scoring.bias = select(allowed_keys(call[mask], queries.size(0), queries.size(2), keys), 0.0F,
                          call.real("mask_filter_value", -10000));
  }
  if (const int64_t count = queries.size(2); call.flag("unidirectional") && count > 1) {
    Array seen = number_diagonals(call.program, count, keys) <= past;
    // The CPU provider never masks the last query, which shows when keys outnumber queries.
    if (keys > past + count) seen = seen | along(equal(iota(call.program, count), count - 1), 0, 2);
    scoring.bias = select(seen, scoring.bias.value_or(0.0F), std::numeric_limits<float>::lowest());
  }
  if (call.has(bias)) scoring.bias = scoring.bias ? *scoring.bias + call[bias] : call[bias];
  return join_heads(attend(queries, move_axis(heads[1], 2, 3), heads[2], scoring));
}

void check_multi_head_attention(const OnnxNode& node) {
  if (!node.has_input(1) || !node.has_input(2)) decline("its inputs are packed");
  if (node.has_input(8) || node.has_input(9)) decline("it writes its past in place");
  if (node.has_output(3)) decline("it gives its scores");
}

Arrays multi_head_attention(const Call& call) {
  Arrays heads;
  int64_t first_bias = 0;
  for (size_t index = 0; index < 3; ++index) {
    Array x = call[index];
    // Keys and values that come as heads have had their bias.
    if (index == 0 || x.rank() != 4) {
      if (call.has(3))
        x = apply(Function::kAdd, {x, slice(call[3], 0, first_bias, x.size(-1))}, x.type);
      first_bias += x.size(-1);
      x = split_heads(x, call.integer("num_heads", 0));
    }
    heads.push_back(index > 0 && call.has(6) ? concat({call[5 + index], x}, 2) : x);
  }
  return {attend_with_masks(call, heads, call.has(6) ? call[6].size(2) : 0, 4, 5), heads[1],
          heads[2]};
}

void check_attention(const OnnxNode& node) {
  if (node.attribute<int64_t>("do_rotary", 0) != 0) decline("it rotates its heads");
  if (node.attribute<int64_t>("past_present_share_buffer", 0) != 0)
    decline("it writes its past in place");
  if (node.has_input(3) && node.inputs[3].rank() == 4) decline("its mask has four axes");
}

// The projection stands apart, so that its weights are packed as any product's are.
std::vector<OnnxNode> expand_attention(const OnnxNode& node) {
  OnnxNode rest = node;
  rest.domain = kOwnDomain;
  rest.op_type = "PackedAttention";
  const OnnxValue product = node.outputs[0].part(0, 3);
  std::vector steps{node.step("MatMul", {node.inputs[0], node.inputs[1]}, product)};
  if (node.has_input(2)) {
    steps.push_back(node.step("Add", {product, node.inputs[2]}, node.outputs[0].part(1, 3)));
    rest.inputs[2] = {};
  }
  rest.inputs[0] = steps.back().outputs[0];
  rest.inputs[1] = {};
  steps.push_back(std::move(rest));
  return steps;
}

Arrays packed_attention(const Call& call) {
  const Array& packed = call[0];
  const Sizes widths = read_list(call.node, "qkv_hidden_sizes", 3, packed.size(-1) / 3);
  require_shape(packed, {-1, -1, widths[0] + widths[1] + widths[2]}, "its projected input");
  if (call.has(4)) require_shape(call[4], {2, -1, -1, -1, -1}, "its past");
  Arrays heads;
  int64_t start = 0;
  for (int64_t index = 0; index < 3; start += widths[index++]) {
    const Array x =
        split_heads(slice(packed, 2, start, widths[index]), call.integer("num_heads", 0));
    heads.push_back(index > 0 && call.has(4) ? concat({at(call[4], 0, index - 1), x}, 2) : x);
  }
  Arrays outputs{attend_with_masks(call, heads, call.has(4) ? call[4].size(3) : 0, 3, 5)};
  if (call.node.has_output(1)) outputs.push_back(stack({heads[1], heads[2]}, 0));
  return outputs;
}

Arrays fused_attention(const Call& call) {
  size_t rank = 0;  // of the scores
  for (const size_t index : {0, 1, 3, 4, 5}) rank = std::max(rank, call.inputs[index].rank());
  call.require_assumed_rank(rank);
  Scoring scoring{.scale = call.real("scale", 1),
                  .zeroed = static_cast<ZeroedRows>(call.integer("zeroed_rows", 0))};
  if (call.has(3)) scoring.bias = call[3];
  if (call.has(4)) {
    scoring.masking = {.mask = call[4],
                       .fill = call[5],
                       .keeps_where_true = call.flag("keeps_where_true"),
                       .follows_bias = call.flag("mask_follows_bias")};
  }
  return {attend(call[0], call[1], call[2], scoring)};
}

constexpr auto kMicrosoftAttentionOps = std::to_array<OpDef>({
    {.name = "Attention", .check = check_attention, .expand = expand_attention},
    {.name = "MultiHeadAttention",
     .routine = multi_head_attention,
     .check = check_multi_head_attention},
});

constexpr auto kOwnOps = std::to_array<OpDef>({
    {"FusedAttention", fused_attention},
    {"PackedAttention", packed_attention},
});

}  // namespace

std::span<const OpDef> microsoft_attention_ops() { return kMicrosoftAttentionOps; }
std::span<const OpDef> own_ops() { return kOwnOps; }

}  // namespace vulkite
