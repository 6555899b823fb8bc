#version 450
// softmax(scale Q K' + bias) V for kRows queries of one head, kKeys keys at a time. The scores
// exist only in `scratch`. Each row keeps its peak so far, and rescales its sums when that grows.
#extension GL_GOOGLE_include_directive : require
#include "../tier.glsl"
#include "../tensor.glsl"

layout(constant_id = 3) const uint kDepth = 8;  // these two are multiples of 8
layout(constant_id = 4) const uint kValueDepth = 8;
layout(constant_id = 5) const uint kRows = 16;
layout(constant_id = 6) const uint kKeys = 16;
layout(constant_id = 7) const bool kBiased = false;
layout(constant_id = 8) const bool kBiasIsHalf = false;
layout(constant_id = 9) const bool kZeroMaskedRows = false;
layout(constant_id = 10) const bool kZeroNanRows = false;
layout(constant_id = 11) const bool kMasked = false;  // after each bias: whether its score counts

READER(weights, 2, kInputIsHalf)
READER(bias, 4, kBiasIsHalf)
#include "../fragment.glsl"

layout(binding = 1) restrict readonly buffer Queries { Octet query_octets[]; };
layout(binding = 2) restrict readonly buffer Keys { Octet key_octets[]; };
layout(binding = 3) restrict readonly buffer Values { Octet value_octets[]; };

// An offset, and the strides of three batch axes and a row: in octets, or the bias's elements.
struct View {
  uint offset, batch, head, member, row;
};

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint query_count, key_count, heads, members;
  float scale;
  uint bias_key_stride;
  View queries, keys, values, biases;
};

const uint kOctets = CEIL_DIV(kDepth, 16u) * 2u;
const uint kValueOctets = CEIL_DIV(kValueDepth, 16u) * 2u;
const uint kStride = kOctets * 2u + kRowPadding;
const uint kValueStride = kValueOctets * 2u + kRowPadding;
const uint kSumQuads = kKeys / 4u > kValueOctets * 2u ? kKeys / 4u : kValueOctets * 2u;
const uint kSumStride = (kSumQuads + 1u) * kQuadsPerSums;
const uint kShareStride = kKeys / 4u + kRowPadding;

// The parts of `scratch`. Keys and values take turns in one, and so do the two products.
const uint kQueryPart = 0;
const uint kSumPart = kQueryPart + kRows * kStride;
const uint kSharePart = kSumPart + kRows * kSumStride;
const uint kBlockPart = kSharePart + kRows * kShareStride;
shared float partials[kThreads];

// Between the products, kRowLanes threads share a row.
const uint kRowLanes = kThreads / kRows;
const uint kScoreTurns = CEIL_DIV(kKeys / 4u, kRowLanes);
const uint kResultTurns = CEIL_DIV(kValueDepth / 4u, kRowLanes);
#define ROW (THREAD / kRowLanes)
#define ROW_QUAD(turn) ((turn) * kRowLanes + THREAD % kRowLanes)

uvec3 batch;
uint start_of(View view) {
  return view.offset + batch.x * view.batch + batch.y * view.head + batch.z * view.member;
}

// Declares a tile that waits in registers between fetch_name(first row) and store_name(). What lies
// beyond the array is zero.
#define TILE(name, memory, view, count, depth, rows, octets, part)                               \
  Octet name##_tile[CEIL_DIV(rows * octets, kThreads)];                                          \
  void fetch_##name(uint first) {                                                                \
    [[unroll]] for (uint load = 0; load * kThreads < rows * octets; ++load) {                    \
      const uint item = load * kThreads + THREAD, row = first + item / octets;                   \
      const bool exists = row < count && item % octets < depth / 8;                              \
      name##_tile[load] = exists ? memory[start_of(view) + row * view.row + item % octets]       \
                                 : Octet(0);                                                     \
    }                                                                                            \
  }                                                                                              \
  void store_##name() {                                                                          \
    [[unroll]] for (uint load = 0; load * kThreads < rows * octets; ++load) {                    \
      const uint item = load * kThreads + THREAD;                                                \
      const uint place = part + item / octets * (octets * 2 + kRowPadding) + item % octets * 2;  \
      if (item < rows * octets) store_octet(place, name##_tile[load]);                           \
    }                                                                                            \
  }

TILE(queries, query_octets, queries, query_count, kDepth, kRows, kOctets, kQueryPart)
TILE(keys, key_octets, keys, key_count, kDepth, kKeys, kOctets, kBlockPart)
TILE(values, value_octets, values, key_count, kValueDepth, kKeys, kValueOctets, kBlockPart)

// Multiplies a part of `scratch` by the block, into kSumPart.
void multiply(uint part, uint stride, uint depth, uint columns, bool by_keys) {
  const uint column_frags = columns / kFragN;
  for (uint frag = TEAM; frag < kRows / kFragM * column_frags; frag += kTeams) {
    const uint row = frag / column_frags * kFragM, column = frag % column_frags * kFragN;
    Sums sums = Sums(0.0);
    [[unroll]] for (uint k = 0; k < depth; k += kFragK) {
      const Activations a = load_activations(part + row * stride + k / 4, stride);
      if (by_keys) {
        sums = multiply_add_columns(a, kBlockPart + column * kStride + k / 4, kStride, sums);
      } else {
        sums = multiply_add_rows(a, kBlockPart + k * kValueStride + column / 4, kValueStride, sums);
      }
    }
    store_sums(sums, kSumPart + row * kSumStride + column / 4 * kQuadsPerSums, kSumStride);
  }
}

vec4 read_product(uint quad) {
  return read_sums(kSumPart + ROW * kSumStride + quad * kQuadsPerSums);
}

vec4 load_bias_quad(uint query, uint first_key, uint part) {
  const uint start = start_of(biases) + min(query, query_count - 1) * biases.row + part;
  vec4 quad;
  [[unroll]] for (uint lane = 0; lane < 4; ++lane) {
    quad[lane] = bias_element(start + min(first_key + lane, key_count - 1) * bias_key_stride);
  }
  return quad;
}

// Combines one value from each thread of the row. A barrier must come between two calls.
float across_row(float value, bool greatest) {
  partials[THREAD] = value;
  barrier();
  value = partials[ROW * kRowLanes];
  [[unroll]] for (uint lane = 1; lane < kRowLanes; ++lane) {
    const float other = partials[ROW * kRowLanes + lane];
    value = greatest ? max(value, other) : value + other;
  }
  return value;
}

vec4 without_nans(vec4 x) { return kZeroNanRows ? mix(x, vec4(0), isnan(x)) : x; }

float peak = MINUS_INFINITY;
float total = 0;  // of this thread's shares

// Turns a block's scores into shares. Returns the factor by which the earlier sums shrink.
float share_out(vec4 scores[kScoreTurns], uint query, uint first_key) {
  vec4 peaks = vec4(peak);
  [[unroll]] for (uint turn = 0; turn < kScoreTurns; ++turn) {
    const uint quad = ROW_QUAD(turn);
    const uvec4 key = quad * 4 + uvec4(0, 1, 2, 3);
    vec4 product = read_product(min(quad, kKeys / 4 - 1));
    if (kMasked) {
      const vec4 kept = load_bias_quad(query, first_key + quad * 4, 1);
      product = mix(product, vec4(0), equal(kept, vec4(0)));
    }
    scores[turn] = mix(vec4(MINUS_INFINITY), product * scale + scores[turn],
                       lessThan(key, uvec4(min(kKeys, key_count - first_key))));
    peaks = max(peaks, scores[turn]);
  }
  const float new_peak = across_row(max(max(peaks.x, peaks.y), max(peaks.z, peaks.w)), true);
  const float origin = new_peak == MINUS_INFINITY ? 0.0 : new_peak;
  const float shrink = exp(peak - origin);
  peak = new_peak;
  total *= shrink;
  [[unroll]] for (uint turn = 0; turn < kScoreTurns; ++turn) {
    const uint quad = ROW_QUAD(turn);
    vec4 shares = exp(scores[turn] - origin);
    // Cut to a half's digits before they are summed, so that the result is a true mean of the
    // values. A conversion there and back would not do: drivers drop it.
    if (kInputIsHalf) shares = uintBitsToFloat(floatBitsToUint(shares) & ~0x1FFFu);
    total += dot(shares, vec4(1));
    if (quad >= kKeys / 4) continue;
    scratch[kSharePart + ROW * kShareStride + quad] = pack_quad(without_nans(shares));
  }
  return without_nans(vec4(shrink)).x;
}

void main() {
  const uint row_tiles = CEIL_DIV(query_count, kRows);
  const uint head = WORKGROUP / row_tiles;
  const uint first_query = WORKGROUP % row_tiles * kRows;
  const uint query = first_query + ROW;
  batch = uvec3(head / (heads * members), head / members % heads, head % members);
  fetch_queries(first_query);
  fetch_keys(0);
  store_queries();

  vec4 results[kResultTurns];
  [[unroll]] for (uint turn = 0; turn < kResultTurns; ++turn) results[turn] = vec4(0);
  [[dont_unroll]] for (uint first_key = 0; first_key < key_count; first_key += kKeys) {
    fetch_values(first_key);
    vec4 offsets[kScoreTurns];
    [[unroll]] for (uint turn = 0; turn < kScoreTurns; ++turn) {
      offsets[turn] = kBiased ? load_bias_quad(query, first_key + ROW_QUAD(turn) * 4, 0) : vec4(0);
    }
    store_keys();
    barrier();
    multiply(kQueryPart, kStride, kOctets * 8, kKeys, true);
    barrier();
    store_values();
    fetch_keys(first_key + kKeys);
    const float shrink = share_out(offsets, query, first_key);
    barrier();
    multiply(kSharePart, kShareStride, kKeys, kValueOctets * 8, false);
    barrier();
    [[unroll]] for (uint turn = 0; turn < kResultTurns; ++turn) {
      const vec4 product = read_product(min(ROW_QUAD(turn), kValueDepth / 4 - 1));
      results[turn] = results[turn] * shrink + product;
    }
  }

  const float sum = across_row(total, false);
  const bool zeroed = (kZeroMaskedRows && sum == 0) || (kZeroNanRows && isnan(sum));
  const float factor = zeroed ? 0.0 : 1.0 / sum;
  // The output is [batch, query, head, member, depth], which makes joining the heads free.
  const uint row = ((batch.x * query_count + query) * heads + batch.y) * members + batch.z;
  [[unroll]] for (uint turn = 0; turn < kResultTurns; ++turn) {
    if (query >= query_count || ROW_QUAD(turn) >= kValueDepth / 4) continue;
    store_quad(row * (kValueDepth / 4) + ROW_QUAD(turn), results[turn] * factor);
  }
}
