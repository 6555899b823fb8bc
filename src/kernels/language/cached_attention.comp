#version 450
// Causal attention over a cache whose lengths are data, so one recording serves every position.
//
// A workgroup's rows are the queries that share a head of keys, of as many tokens as fit. It takes
// them through its split of the keys, kKeys at a time, and stores no scores. The sums stay in
// fragments, and shrink when a row's peak grows. Heads too deep for `scratch` pass through it in
// panels. With several splits, each gives its own mean and the logarithm of its weight.
#extension GL_GOOGLE_include_directive : require
#include "../tier.glsl"
#include "../tensor.glsl"
#include "../chain.glsl"

READER(weights, 2, kInputIsHalf)
#include "../fragment.glsl"
#include "columns.glsl"
#include "heads.glsl"

layout(constant_id = 9) const uint kRows = 16;
layout(constant_id = 10) const uint kKeys = 16;
layout(constant_id = 11) const uint kPanels = 1;
layout(constant_id = 12) const uint kPanelQuads = 4;  // a multiple of 4
layout(constant_id = 13) const bool kCaps = false;
layout(constant_id = 14) const bool kAppends = false;  // there is one token, not yet in the cache

layout(binding = 5) readonly buffer KeyOctets { Octet key_octets[]; };
layout(binding = 6) readonly buffer ValueOctets { Octet value_octets[]; };

const uint kPaddedQuads = kPanels * kPanelQuads;
const uint kQueryStride = kPaddedQuads + kRowPadding;
const uint kBlockStride = kPanelQuads + kRowPadding;
const uint kScoreStride = (kKeys / 4u + 2u) * kQuadsPerSums;
const uint kShareStride = kKeys / 4u + kRowPadding;
const uint kResultStride = (kPanelQuads + 2u) * kQuadsPerSums;

// The parts of `scratch`, after the queries. Keys and values take turns in the first, and scores
// and shares in the second.
const uint kBlockPart = kRows * kQueryStride;
const uint kScorePart = kBlockPart + kKeys * kBlockStride;
shared float of_lanes[kThreads];
shared vec4 shrinks[kRows / 4u];

// In the products, kWays teams share a fragment of rows. Between them, kRowLanes threads share a row.
const uint kWays = kTeams / (kRows / kFragM);
const uint kKeyFrags = CEIL_DIV(kKeys / kFragN, kWays);
const uint kResultFrags = CEIL_DIV(kPanelQuads * 4u / kFragN, kWays);
const uint kRowLanes = kThreads / kRows;
const uint kScoreTurns = CEIL_DIV(kKeys / 4u, kRowLanes);
#define TEAM_ROW (TEAM / kWays * kFragM)
#define TEAM_COLUMN(frag) (((frag) * kWays + TEAM % kWays) * kFragN)
#define TEAM_HAS(frag, count) (((frag) + 1) * kWays * kFragN <= (count) || TEAM_COLUMN(frag) < (count))
#define ROW (THREAD / kRowLanes)
#define ROW_QUAD(turn) ((turn) * kRowLanes + THREAD % kRowLanes)

const float kLog2E = 1.442695041;

uint plane, past;
uvec2 keys_taken;  // by this workgroup: the first, and the end
Entry fresh;       // with kAppends, this thread's quad of the new token

const uint kBlockLoads = CEIL_DIV(kKeys * kPaddedQuads / 2u, kThreads);
Octet next_keys[kBlockLoads], next_values[kBlockLoads];
Sums results[kPanels][kResultFrags];
float peak = -3e38, total = 0;  // the total is of this thread's shares

uvec2 key_and_octet(uint load) {
  const uint item = load * kThreads + THREAD;
  return uvec2(item / (kPaddedQuads / 2), item % (kPaddedQuads / 2));
}

// Rows beyond those taken may hold anything, so they read as zeros.
#define FETCH(block, memory, first_key)                                                         \
  [[unroll]] for (uint load = 0; load < kBlockLoads; ++load) {                                  \
    const uvec2 at = key_and_octet(load) + uvec2(first_key, 0);                                 \
    const bool exists = at.x < min(keys_taken.y, kAppends ? past : capacity) && at.y < kDepth / 8; \
    block[load] = exists ? memory[(plane * capacity + at.x) * (kDepth / 8) + at.y] : Octet(0);  \
  }

void store_panel(Octet block[kBlockLoads], Quad fresh_quad, uint first_key, uint panel) {
  [[unroll]] for (uint load = 0; load < kBlockLoads; ++load) {
    const uvec2 at = key_and_octet(load);
    if (at.x >= kKeys || at.y * 2 / kPanelQuads != panel) continue;
    if (kAppends && first_key + at.x == past) continue;
    store_octet(kBlockPart + at.x * kBlockStride + at.y * 2 % kPanelQuads, block[load]);
  }
  if (kAppends && past - first_key < kKeys && THREAD / kPanelQuads == panel) {
    scratch[kBlockPart + (past - first_key) * kBlockStride + THREAD % kPanelQuads] = fresh_quad;
  }
}

void store_queries(uint first_row) {
  for (uint item = THREAD; item < kRows * kPaddedQuads; item += kThreads) {
    const uint row = first_row + item / kPaddedQuads, quad = item % kPaddedQuads;
    vec4 query = vec4(0);
    if (row < tokens * kMembers && quad < kDepthQuads) {
      query = prepared_quad(plane / kHeads * tokens + row / kMembers,
                            plane % kHeads * kMembers + row % kMembers, quad, false);
    }
    scratch[item / kPaddedQuads * kQueryStride + quad] = pack_quad(query);
  }
}

void score_block(uint first_key) {
  Sums scores[kKeyFrags];
  [[unroll]] for (uint frag = 0; frag < kKeyFrags; ++frag) scores[frag] = Sums(0.0);
  [[unroll]] for (uint panel = 0; panel < kPanels; ++panel) {
    if (panel > 0) barrier();
    store_panel(next_keys, fresh.key, first_key, panel);
    if (panel == kPanels - 1) FETCH(next_keys, key_octets, first_key + kKeys)
    barrier();
    ALONG_DEPTH for (uint quad = 0; quad < kPanelQuads; quad += kFragK / 4) {
      const Activations queries =
          load_activations(TEAM_ROW * kQueryStride + panel * kPanelQuads + quad, kQueryStride);
      [[unroll]] for (uint frag = 0; frag < kKeyFrags; ++frag) {
        if (!TEAM_HAS(frag, kKeys)) continue;
        const uint place = kBlockPart + TEAM_COLUMN(frag) * kBlockStride + quad;
        scores[frag] = multiply_add_columns(queries, place, kBlockStride, scores[frag]);
      }
    }
  }
  [[unroll]] for (uint frag = 0; frag < kKeyFrags; ++frag) {
    if (!TEAM_HAS(frag, kKeys)) continue;
    const uint place = TEAM_ROW * kScoreStride + TEAM_COLUMN(frag) / 4 * kQuadsPerSums;
    store_sums(scores[frag], kScorePart + place, kScoreStride);
  }
  barrier();
}

// Turns the scores into shares, counted in powers of 2. `seen` are the keys of this thread's row.
void share_out(uint first_key, uvec2 seen) {
  const bool is_cut = first_key < seen.x || first_key + kKeys > seen.y;
  vec4 scores[kScoreTurns], peaks = vec4(peak);
  [[unroll]] for (uint turn = 0; turn < kScoreTurns; ++turn) {
    const uint quad = min(ROW_QUAD(turn), kKeys / 4 - 1);
    const vec4 product = read_sums(kScorePart + ROW * kScoreStride + quad * kQuadsPerSums);
    scores[turn] = kCaps ? stable_tanh(product * (scale / softcap)) * (softcap * kLog2E)
                         : product * (scale * kLog2E);
  }
  if (is_cut) {
    [[unroll]] for (uint turn = 0; turn < kScoreTurns; ++turn) {
      const uvec4 keys = first_key + ROW_QUAD(turn) * 4 + uvec4(0, 1, 2, 3);
      const bvec4 is_seen = lessThan(keys - seen.x, uvec4(seen.y - seen.x));
      scores[turn] = mix(vec4(MINUS_INFINITY), scores[turn], is_seen);
    }
  }
  [[unroll]] for (uint turn = 0; turn < kScoreTurns; ++turn) peaks = max(peaks, scores[turn]);
  of_lanes[THREAD] = max(max(peaks.x, peaks.y), max(peaks.z, peaks.w));
  barrier();

  const float old_peak = peak;
  [[unroll]] for (uint lane = 0; lane < kRowLanes; ++lane) {
    peak = max(peak, of_lanes[ROW * kRowLanes + lane]);
  }
  const float shrink = exp2(old_peak - peak);
  if (THREAD % kRowLanes == 0) shrinks[ROW / 4][ROW % 4] = shrink;
  total *= shrink;
  [[unroll]] for (uint turn = 0; turn < kScoreTurns; ++turn) {
    if (kKeys / 4 % kRowLanes != 0 && ROW_QUAD(turn) >= kKeys / 4) continue;
    const vec4 shares = exp2(scores[turn] - peak);
    total += dot(shares, vec4(1));
    scratch[kScorePart + ROW * kShareStride + ROW_QUAD(turn)] = pack_quad(shares);
  }
}

Sums shrunk(Sums sums) {
#ifdef MATRIX_UNITS
  Sums factors;
  coopMatLoad(factors, shrinks, TEAM_ROW / 4, 0, kColumnMajor);
  return sums * factors;
#else
  const uint row = TEAM_ROW + LANE_ROW;
  return Sums(sums[0] * shrinks[row / 4][row % 4], sums[1] * shrinks[row / 4 + 2][row % 4]);
#endif
}

void add_values(uint first_key) {
  [[unroll]] for (uint panel = 0; panel < kPanels; ++panel) {
    store_panel(next_values, fresh.value, first_key, panel);
    if (panel == kPanels - 1) FETCH(next_values, value_octets, first_key + kKeys)
    barrier();
    [[unroll]] for (uint frag = 0; frag < kResultFrags; ++frag) {
      results[panel][frag] = shrunk(results[panel][frag]);
    }
    ALONG_DEPTH for (uint key = 0; key < kKeys; key += kFragK) {
      const Activations shares =
          load_activations(kScorePart + TEAM_ROW * kShareStride + key / 4, kShareStride);
      [[unroll]] for (uint frag = 0; frag < kResultFrags; ++frag) {
        if (!TEAM_HAS(frag, kPanelQuads * 4)) continue;
        const uint place = kBlockPart + key * kBlockStride + TEAM_COLUMN(frag) / 4;
        results[panel][frag] = multiply_add_rows(shares, place, kBlockStride, results[panel][frag]);
      }
    }
    barrier();
  }
}

void store_results(uint row, uint split) {
  of_lanes[THREAD] = total;
  barrier();
  float sum = 0;
  [[unroll]] for (uint lane = 0; lane < kRowLanes; ++lane) sum += of_lanes[ROW * kRowLanes + lane];
  const float factor = sum == 0 ? 0.0 : 1.0 / sum;  // padding may lie beyond its window

  const bool exists = row < tokens * kMembers;
  const uint token = plane / kHeads * tokens + row / kMembers;
  const uint query = (token * kHeads + plane % kHeads) * kMembers + row % kMembers;
  const uint start = splits > 1 ? (query * splits + split) * (kDepthQuads + 1) : query * kDepthQuads;
  if (splits > 1 && exists && THREAD % kRowLanes == 0) {
    store_quad(start + kDepthQuads, vec4(sum == 0 ? MINUS_INFINITY : peak + log2(sum)));
  }
  [[unroll]] for (uint panel = 0; panel < kPanels; ++panel) {
    if (panel > 0) barrier();
    [[unroll]] for (uint frag = 0; frag < kResultFrags; ++frag) {
      if (!TEAM_HAS(frag, kPanelQuads * 4)) continue;
      store_sums(results[panel][frag],
                 TEAM_ROW * kResultStride + TEAM_COLUMN(frag) / 4 * kQuadsPerSums, kResultStride);
    }
    barrier();
    for (uint own = THREAD % kRowLanes; exists && own < kPanelQuads; own += kRowLanes) {
      const uint quad = panel * kPanelQuads + own;
      if (quad >= kDepthQuads) break;
      store_quad(start + quad, read_sums(ROW * kResultStride + own * kQuadsPerSums) * factor);
    }
  }
}

uvec2 keys_seen_by(uint row, uint count) {
  const uint end = past + min(row / kMembers, tokens - 1) + 1, first = end - min(end, window);
  return uvec2(first, max(first, min(end, count)));
}

void main() {
  // The last rows have the most keys, so they start first.
  const uint split = WORKGROUP % splits, planes = batch * kHeads;
  const uint row_tile = CEIL_DIV(tokens * kMembers, kRows) - 1 - WORKGROUP / splits / planes;
  const uint first_row = row_tile * kRows;
  plane = WORKGROUP / splits % planes;
  past = past_of(plane / kHeads);
  const uint count = lengths[plane / kHeads].y;

  const uint first = keys_seen_by(first_row, count).x;
  const uint end = keys_seen_by(first_row + kRows - 1, count).y;
  const uint span = CEIL_DIV(end - first, splits * kKeys) * kKeys;
  keys_taken = min(first + uvec2(split, split + 1) * span, uvec2(end));
  FETCH(next_keys, key_octets, keys_taken.x)
  FETCH(next_values, value_octets, keys_taken.x)

  fresh = Entry(Quad(0), Quad(0));
  if (kAppends && THREAD < kDepthQuads) fresh = new_entry(plane, 0, THREAD);
  store_queries(first_row);
  if (kAppends && THREAD < kDepthQuads && row_tile + split == 0) {
    append_entry(plane, 0, THREAD, fresh);
  }

  [[unroll]] for (uint panel = 0; panel < kPanels; ++panel) {
    [[unroll]] for (uint frag = 0; frag < kResultFrags; ++frag) results[panel][frag] = Sums(0.0);
  }
  const uvec2 seen = keys_seen_by(first_row + ROW, count);
  [[dont_unroll]] for (uint key = keys_taken.x; key < keys_taken.y; key += kKeys) {
    score_block(key);
    share_out(key, seen);
    add_values(key);
  }
  store_results(first_row + ROW, split);
}
