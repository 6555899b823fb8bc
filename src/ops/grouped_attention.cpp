// GroupQueryAttention and RotaryEmbedding of com.microsoft, and the engine's own forms of the
// first.

#include <array>

#include "kernels/language/cached_attention.h"
#include "ops/cache_step.h"
#include "ops/op_def.h"
#include "ops/sequences.h"

namespace vulkite {
namespace {

void check_grouped_attention(const OnnxNode& node) {
  if (node.has_input(9)) decline("it is given positions");
  if (node.has_input(10)) decline("it has a bias");
  if (node.has_input(11) || node.attribute<int64_t>("smooth_softmax", 0) == 1) {
    decline("its softmax has a sink");
  }
  if (node.has_input(12) || node.has_input(13) ||
      (node.has_input(GroupedInput::kPastKey) &&
       node.inputs[GroupedInput::kPastKey].type != node.inputs[0].type)) {
    decline("its cache is quantised");
  }
  for (size_t index = GroupedInput::kKeyGain + 1; index < node.inputs.size(); ++index) {
    if (node.has_input(index)) decline("it has an input {}", index);
  }
  if (node.has_output(3)) decline("it gives its scores");
  if (node.attribute<int64_t>("causal", 1) != 1) decline("it is not causal");
  if (node.attribute<int64_t>("local_window_size", -1) == 0 || evicting_window(node) < 0) {
    decline("its window is empty");
  }
  if (node.has_input(1) && std::ranges::contains(node.inputs[1].shape.value_or(Sizes{}), 0)) {
    decline("it has no keys of its own");
  }
}

// Queries, keys and values side by side. Those that were split from one tensor need no copy.
Array packed_heads(const Call& call) {
  const Array& queries = call[0];
  require_shape(queries, {-1, -1, -1}, "its input");
  if (!call.has(1) && !call.has(2)) return queries;
  const int64_t width =
      queries.size(2) / call.integer("num_heads", 1) * call.integer("kv_num_heads", 1);
  Array whole = queries;
  bool adjoin = !queries.host;
  for (const Array* part : {&call[1], &call[2]}) {
    require_shape(*part, spliced(queries.shape, 2, 1, {width}), "its array of keys or values");
    adjoin = adjoin && !part->host && part->region.storage == whole.region.storage &&
             part->region.offset_bytes == whole.region.offset_bytes &&
             part->strides == whole.strides && part->offset == whole.shape[2];
    whole.shape[2] += width;
  }
  return adjoin && whole.is_dense() ? whole : concat({queries, call[1], call[2]}, 2);
}

Array rotation_at(const Array& cosines, const Array& sines, const Array& positions) {
  require_shape(cosines, {-1, -1}, "its table of cosines");
  require_shape(sines, cosines.shape, "its table of sines");
  require_within(positions, 0, cosines.size(0) - 1,
                 fmt::format("the position {{}} is outside its context of {}", cosines.size(0)));
  return concat({take(cosines, 0, positions), take(sines, 0, positions)}, -1);
}

CachedAttention read_attention(const Call& call) {
  const int64_t heads = call.integer("kv_num_heads", 0);
  const int64_t queries = call.integer("num_heads", 0);
  require(heads > 0 && queries > 0 && queries % heads == 0, "{} heads cannot share {}", queries,
          heads);
  CachedAttention attention{.packed = packed_heads(call)};
  const int64_t batch = attention.packed.size(0);
  const int64_t width = attention.packed.size(2);
  const int64_t depth = width / (queries + 2 * heads);
  require(depth > 0 && width == depth * (queries + 2 * heads) && depth % 8 == 0,
          "{} elements are not {} heads of a multiple of 8", width, queries + 2 * heads);
  const Array none = filled(call.program, attention.packed.type, {batch, heads, 0, depth}, 0);
  attention.keys = call.input_or(GroupedInput::kPastKey, none);
  attention.values = call.input_or(GroupedInput::kPastValue, none);
  require_shape(attention.keys, {batch, heads, -1, depth}, "its cache of keys");
  require_shape(attention.values, attention.keys.shape, "its cache of values");

  if (call.has(GroupedInput::kQueryGain) || call.has(GroupedInput::kKeyGain)) {
    const Arrays gains{call[GroupedInput::kQueryGain], call[GroupedInput::kKeyGain]};
    for (const Array& gain : gains) require_shape(gain, {depth}, "the gain of a head");
    attention.gains = concat(gains, 0);
    const float epsilon = call.real("qk_norm_epsilon", 1e-6F);
    attention.query_epsilon = call.real("q_norm_epsilon", epsilon);
    attention.key_epsilon = call.real("k_norm_epsilon", epsilon);
  }
  attention.interleaved = call.flag("rotary_interleaved");
  const float scale = call.real("scale", 0);
  attention.scale = scale != 0 ? scale : 1 / std::sqrt(static_cast<float>(depth));
  attention.softcap = call.real("softcap", 0);
  if (const int64_t window = call.integer("local_window_size", -1); window > 0) {
    attention.window = std::min(attention.window, window);
  }
  return attention;
}

Arrays attend_in_place(const CachedAttention& attention) {
  if (attention.rotation) {
    const int64_t rotated = attention.rotation->size(-1);
    require(rotated % 8 == 0 && rotated <= attention.keys.size(3),
            "it cannot rotate {} elements of a head of {}", rotated, attention.keys.size(3));
  }
  const Attended attended = attend_to_cache(attention);
  return {attended.output, attention.keys, attention.values, attended.new_rows};
}

// The present is a new array: the past, as far as it counts, and then zeros.
Arrays attend_in_copy(const Call& call, CachedAttention attention) {
  const CacheSize size{attention.keys.size(2), evicting_window(call.node)};
  const int64_t tokens = attention.packed.size(1);
  const int64_t rows =
      size.window > 0 ? size.rows + tokens : std::max(size.rows, attention.most_keys);
  // On the device, so that the copies are too.
  attention.lengths = reinterpret(dense(attention.lengths), ElementType::kInt32);
  Array shift;
  if (size.window > 0) {
    const Array past = slice(attention.lengths, 1, 0, 1);
    const Array evicted = size.evicted(past, maximum);
    shift = size.evicted(past + tokens, maximum) - evicted;
    attention.lengths = attention.lengths - evicted;
  }
  const Array row = along(iota(call.program, rows), 2, 4);
  const Array counts = row < along(at(attention.lengths, 1, 0), 0, 4);
  for (Array* cache : {&attention.keys, &attention.values}) {
    *cache = select(counts, pad(*cache, 2, 0, rows - size.rows, 0), 0);
  }
  Arrays outputs = attend_in_place(attention);
  if (size.window == 0) return outputs;
  const Array kept = minimum(slice(row, 2, 0, size.rows) + along(shift, 0, 4), rows - 1);
  return {outputs[0], take_along(outputs[1], 2, kept), take_along(outputs[2], 2, kept)};
}

Arrays group_query_attention(const Call& call) {
  CachedAttention attention = read_attention(call);
  const CacheStep step{.batch = attention.packed.size(0),
                       .tokens = attention.packed.size(1),
                       .total = call.integer(GroupedInput::kTotal)};
  const auto [least, greatest] =
      step.last_keys({attention.keys.size(2), evicting_window(call.node)});
  const Array last_keys = reshape(call[GroupedInput::kLastKeys], {step.batch, 1});
  require_within(last_keys, least, greatest,
                 fmt::format("seqlens_k has {{}}, which is outside [{}, {}]", least, greatest));
  const Array counts = last_keys + 1;
  const Array pasts = step.is_first() ? counts * 0 : counts - step.tokens;
  attention.lengths = concat({pasts, counts}, 1);
  attention.most_keys = step.total;
  if (call.flag("do_rotary")) {
    attention.rotation = rotation_at(call[GroupedInput::kCosines], call[GroupedInput::kSines],
                                     pasts + iota(call.program, step.tokens));
  }
  return attend_in_copy(call, std::move(attention));
}

Arrays cached_attention(const Call& call) {
  CachedAttention attention = read_attention(call);
  const Array& bounds = call[GroupedInput::kBounds];
  attention.lengths = call[GroupedInput::kLengths];
  attention.most_keys = bounds.size(1);
  if (call.has(GroupedInput::kRotation)) attention.rotation = call[GroupedInput::kRotation];
  if (bounds.size(2) == 0) return attend_in_copy(call, std::move(attention));
  for (const Array* cache : {&attention.keys, &attention.values}) {
    call.program.storages[cache->region.storage].is_updated = true;
  }
  return attend_in_place(attention);
}

Arrays rotation(const Call& call) { return {rotation_at(call[0], call[1], call[2])}; }

// An If whose branches are constants: the condition, and then those of each.
Arrays choose(const Call& call) {
  const ptrdiff_t count = std::ssize(call.node.outputs);
  const auto first = call.inputs.begin() + 1 + (call.integer(0) != 0 ? 0 : count);
  return {first, first + count};
}

void check_microsoft_rotary(const OnnxNode& node) {
  if (node.attribute<int64_t>("is_packed_batching", 0) != 0) decline("its batch is packed");
}

Arrays microsoft_rotary(const Call& call) {
  require_shape(call[2], {-1, -1}, "its table of cosines");
  const int64_t given = call.integer("rotary_embedding_dim", 0);
  const int64_t width = call[0].size(-1);
  int64_t heads = call.integer("num_heads", 0);
  require(given == 0 || heads > 0, "it has a rotary_embedding_dim, and no num_heads");
  if (given == 0) heads = width / std::max<int64_t>(2 * call[2].size(1), 1);
  const Array x = call[0].rank() == 4 ? call[0] : split_heads(call[0], heads);
  const int64_t pairs = (given == 0 ? x.size(3) : given) / 2;
  require(pairs == call[2].size(1) || x.size(3) / 2 == call[2].size(1),
          "its tables have rows of {}, for {} pairs", call[2].size(1), pairs);
  // As on the CPU provider, a table that is too wide is read as if its rows were not.
  const auto table = [&](const Array& wide) {
    return reshape(slice(flatten(wide), 0, 0, wide.size(0) * pairs), {wide.size(0), pairs});
  };
  const bool is_start = call[1].count() == 1 && call[1].rank() < 2;
  if (!is_start) require_shape(call[1], {x.size(0), x.size(2)}, "its array of positions");
  const Array positions =
      is_start ? reshape(call[1], {1, 1}) + iota(call.program, x.size(2)) : call[1];
  const Array angles = unsqueeze(rotation_at(table(call[2]), table(call[3]), positions), 1);
  const Array y = rotate_heads(x, slice(angles, 3, 0, pairs), slice(angles, 3, pairs, pairs),
                               call.flag("interleaved"));
  return {call[0].rank() == 4 ? y : join_heads(y)};
}

constexpr auto kGroupedAttentionOps = std::to_array<OpDef>({
    {.name = "GroupQueryAttention",
     .routine = group_query_attention,
     .check = check_grouped_attention},
    {.name = "RotaryEmbedding", .routine = microsoft_rotary, .check = check_microsoft_rotary},
});

constexpr auto kOwnCacheOps = std::to_array<OpDef>({
    {"CachedAttention", cached_attention},
    {"Choose", choose},
    {"Rotation", rotation},
});

}  // namespace

std::span<const OpDef> grouped_attention_ops() { return kGroupedAttentionOps; }
std::span<const OpDef> own_cache_ops() { return kOwnCacheOps; }

}  // namespace vulkite
