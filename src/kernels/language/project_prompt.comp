#version 450
// A projection of many tokens, as a tiled product. Each step expands kStep weights of each row into
// `scratch`, while the next step's are on their way. No expanded copy exists in memory.
#extension GL_GOOGLE_include_directive : require
#include "../tier.glsl"
#include "../tensor.glsl"
#include "projection.glsl"
#include "../fragment.glsl"
#include "columns.glsl"

layout(constant_id = 38) const uint kWaysM = 1;
layout(constant_id = 39) const uint kWaysN = 1;
layout(constant_id = 40) const uint kFragsM = 1;
layout(constant_id = 41) const uint kFragsN = 1;
layout(constant_id = 42) const uint kStep = 32;  // a multiple of a chunk
const uint kTileTokens = kWaysM * kFragsM * kFragM;
const uint kTileRows = kWaysN * kFragsN * kFragN;
const uint kTileColumns = kGated ? kTileRows / 2u : kTileRows;
const uint kDepthOctets = kChunks * kChunkOctets;
const uint kStepOctets = kStep / 8u;
const uint kStepChunks = kStepOctets / kChunkOctets;
const uint kSteps = CEIL_DIV(kChunks, kStepChunks);
const uint kStride = kStep / 4u + kRowPadding;
const uint kWeightPart = kTileTokens * kStride;
const uint kTokenLoads = CEIL_DIV(kTileTokens * kStepOctets, kThreads);
const uint kChunkLoads = CEIL_DIV(kTileRows * kStepChunks, kThreads);
#define WAY_M (TEAM / kWaysN)
#define WAY_N (TEAM % kWaysN)

layout(binding = 1) restrict readonly buffer SourceOctets { Octet source_octets[]; };

uint first_token, first_column;
Octet next_octets[kTokenLoads];
Chunk next_chunks[kChunkLoads];
Sums sums[kFragsM][kFragsN];

// Past an edge, the last token, row or chunk is read again.
void fetch(uint step) {
  [[unroll]] for (uint load = 0; load < kTokenLoads; ++load) {
    const uint item = load * kThreads + THREAD;
    const uint token = min(first_token + item / kStepOctets, tokens - 1);
    const uint octet = min(step * kStepOctets + item % kStepOctets, kDepthOctets - 1);
    next_octets[load] = source_octets[token * kDepthOctets + octet];
  }
  [[unroll]] for (uint load = 0; load < kChunkLoads; ++load) {
    const uint item = load * kThreads + THREAD;
    next_chunks[load] =
        load_chunk(row_of_weights(item / kStepChunks % kTileRows, first_column, kTileColumns),
                   min(step * kStepChunks + item % kStepChunks, kChunks - 1));
  }
}

Octet expand_octet(Chunk chunk, uint octet) {
#ifdef HALF
  if (kBits == 16) return chunk.words;
#endif
  const float scale = scale_of(chunk);
  return Octet(pack_quad(centred_quad(chunk, 2 * octet) * scale),
               pack_quad(centred_quad(chunk, 2 * octet + 1) * scale));
}

void store_line(uint part, uint line, uint step, uint octet, Octet value) {
  const bool exists = kChunks % kStepChunks == 0 || step * kStepOctets + octet < kDepthOctets;
  store_octet(part + line * kStride + octet * 2, exists ? value : Octet(0));
}

void store_fetched(uint step) {
  [[unroll]] for (uint load = 0; load < kTokenLoads; ++load) {
    const uint item = load * kThreads + THREAD;
    if (kTileTokens * kStepOctets % kThreads != 0 && item >= kTileTokens * kStepOctets) continue;
    store_line(0, item / kStepOctets, step, item % kStepOctets, next_octets[load]);
  }
  [[unroll]] for (uint load = 0; load < kChunkLoads; ++load) {
    const uint item = load * kThreads + THREAD;
    if (kTileRows * kStepChunks % kThreads != 0 && item >= kTileRows * kStepChunks) continue;
    [[unroll]] for (uint octet = 0; octet < kChunkOctets; ++octet) {
      store_line(kWeightPart, item / kStepChunks, step, item % kStepChunks * kChunkOctets + octet,
                 expand_octet(next_chunks[load], octet));
    }
  }
}

void multiply_step() {
  ALONG_DEPTH for (uint k = 0; k < kStep; k += kFragK) {
    Activations a[kFragsM];
    [[unroll]] for (uint m = 0; m < kFragsM; ++m) {
      a[m] = load_activations((m * kWaysM + WAY_M) * kFragM * kStride + k / 4, kStride);
    }
    [[unroll]] for (uint n = 0; n < kFragsN; ++n) {
      const uint row = (WAY_N * kFragsN + n) * kFragN;
      const Columns b = load_columns(kWeightPart + row * kStride + k / 4, kStride);
      [[unroll]] for (uint m = 0; m < kFragsM; ++m) sums[m][n] = multiply_add(a[m], b, sums[m][n]);
    }
  }
}

// The sums leave through `scratch`, a band of tokens at a time.
const uint kBandTokens = kWaysM * kFragM;
const uint kBandQuads = kTileColumns / 4u;
const uint kBandStride = (kTileRows / 4u + 2u) * kQuadsPerSums;
const uint kBandTurns = CEIL_DIV(kBandTokens * kBandQuads, kThreads);

uvec2 token_and_quad(uint band, uint turn) {
  const uint item = turn * kThreads + THREAD;
  return uvec2(first_token + band * kBandTokens + item / kBandQuads,
               first_column / 4 + item % kBandQuads);
}

void store_band(uint band) {
  const uvec2 last = uvec2(tokens, OUTPUT_QUADS) - 1;
  Addends addends[kBandTurns];
  [[unroll]] for (uint turn = 0; turn < kBandTurns; ++turn) {
    const uvec2 at = min(token_and_quad(band, turn), last);
    addends[turn] = load_addends(at.x, at.y);
  }
  barrier();
  [[unroll]] for (uint turn = 0; turn < kBandTurns; ++turn) {
    const uint item = turn * kThreads + THREAD;
    const uvec2 at = token_and_quad(band, turn);
    if (item >= kBandTokens * kBandQuads || any(greaterThan(at, last))) continue;
    const uint place = item / kBandQuads * kBandStride + item % kBandQuads * kQuadsPerSums;
    store_projected(at.x, at.y, read_sums(place),
                    kGated ? read_sums(place + kBandQuads * kQuadsPerSums) : vec4(0),
                    addends[turn]);
  }
  barrier();
}

void main() {
  const uint token_tiles = CEIL_DIV(tokens, kTileTokens);
  first_token = WORKGROUP % token_tiles * kTileTokens;
  first_column = WORKGROUP / token_tiles * kTileColumns;
  fetch(0);
  [[unroll]] for (uint m = 0; m < kFragsM; ++m) {
    [[unroll]] for (uint n = 0; n < kFragsN; ++n) sums[m][n] = Sums(0.0);
  }
  [[dont_unroll]] for (uint step = 0; step < kSteps; ++step) {
    store_fetched(step);
    fetch(step + 1);
    barrier();
    multiply_step();
    barrier();
  }

  [[unroll]] for (uint m = 0; m < kFragsM; ++m) {
    [[unroll]] for (uint n = 0; n < kFragsN; ++n) {
      const uint quad = (WAY_N * kFragsN + n) * kFragN / 4;
      store_sums(sums[m][n], WAY_M * kFragM * kBandStride + quad * kQuadsPerSums, kBandStride);
    }
    store_band(m);
  }
}
