#version 450
// A projection of one token, which is bound by the time to read the weights. kLanes threads share
// a row of them, and each of kGroups such groups takes kRows rows. An RMS norm of the input costs
// no pass of its own: its factor is the same along the row, so it is applied to the sums.
#extension GL_GOOGLE_include_directive : require
#include "../tensor.glsl"
#include "projection.glsl"

layout(constant_id = 32) const uint kLanes = 4;  // a multiple of 4
layout(constant_id = 33) const uint kGroups = 1;
layout(constant_id = 34) const uint kRows = 1;
layout(constant_id = 35) const uint kTurnsAtOnce = 1;  // whose chunks are all loaded before any use
layout(constant_id = 36) const uint kParts = 1;        // in which the lanes' sums are added
layout(constant_id = 37) const bool kNorms = false;
layout(constant_id = 38) const bool kGainIsHalf = false;
const uint kTileRows = kGroups * kRows;
const uint kTileColumns = kGated ? kTileRows / 2u : kTileRows;
const uint kSums = kNorms ? kTileRows + 1u : kTileRows;  // the last is of the input's squares

#define OCTET_READER(name, index, is_half)                                                 \
  layout(binding = index) restrict readonly buffer name##Octets { uvec4 name##_octets[]; }; \
  mat2x4 name##_octet(uint octet) {                                                        \
    if (is_half) {                                                                         \
      const uvec4 words = name##_octets[octet];                                            \
      return mat2x4(unpack_halves(words.xy), unpack_halves(words.zw));                     \
    }                                                                                      \
    return mat2x4(uintBitsToFloat(name##_octets[2 * octet]),                               \
                  uintBitsToFloat(name##_octets[2 * octet + 1]));                          \
  }
OCTET_READER(source, 1, kInputIsHalf)
OCTET_READER(gain, 7, kGainIsHalf)

shared float lane_sums[kSums * (kLanes + 1u)];
shared float part_sums[kParts * (kTileRows + 4u)];

// Four neighbours read 64 bytes of one row, and the next four the same inputs for another row.
#define LANE (THREAD / (4 * kGroups) * 4 + THREAD % 4)
#define GROUP (THREAD / 4 % kGroups)

float sums[kRows];
float squares = 0;

float add_products(float sum, vec4 a, vec4 b) {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

void add_chunks(Chunk chunks[kRows], uint token, uint index) {
  const bool exists = kChunks % (kLanes * kTurnsAtOnce) == 0 || index < kChunks;
  const uint first_octet = min(index, kChunks - 1) * kChunkOctets;
  float products[kRows], chunk_squares = 0;
  [[unroll]] for (uint row = 0; row < kRows; ++row) products[row] = 0;
  [[unroll]] for (uint octet = 0; octet < kChunkOctets; ++octet) {
    mat2x4 x = source_octet(token * kChunks * kChunkOctets + first_octet + octet);
    if (kNorms) {
      chunk_squares = add_products(add_products(chunk_squares, x[0], x[0]), x[1], x[1]);
      x = matrixCompMult(x, gain_octet(first_octet + octet));
    }
    [[unroll]] for (uint row = 0; row < kRows; ++row) {
      products[row] = add_products(products[row], centred_quad(chunks[row], 2 * octet), x[0]);
      products[row] = add_products(products[row], centred_quad(chunks[row], 2 * octet + 1), x[1]);
    }
  }
  squares += exists ? chunk_squares : 0.0;
  [[unroll]] for (uint row = 0; row < kRows; ++row) {
    sums[row] += exists ? products[row] * scale_of(chunks[row]) : 0.0;
  }
}

void add_lanes() {
  [[unroll]] for (uint row = 0; row < kRows; ++row) {
    lane_sums[(row * kGroups + GROUP) * (kLanes + 1) + LANE] = sums[row];
  }
  if (kNorms && GROUP == 0) lane_sums[(kSums - 1) * (kLanes + 1) + LANE] = squares;
  barrier();
  for (uint item = THREAD; item < kSums * kParts; item += kThreads) {
    const uint row = item % kSums, part = item / kSums;
    float sum = 0;
    [[unroll]] for (uint first = 0; first < kLanes; first += kParts) {
      if (first + part < kLanes) sum += lane_sums[row * (kLanes + 1) + first + part];
    }
    part_sums[part * (kTileRows + 4) + row] = sum;
  }
  barrier();
}

float total_of(uint row) {
  float total = 0;
  [[unroll]] for (uint part = 0; part < kParts; ++part) {
    total += part_sums[part * (kTileRows + 4) + row];
  }
  return total;
}

vec4 totals_from(uint row) {
  return vec4(total_of(row), total_of(row + 1), total_of(row + 2), total_of(row + 3));
}

void main() {
  const uint token = WORKGROUP % tokens, first_column = WORKGROUP / tokens * kTileColumns;
  const uint quad = first_column / 4 + THREAD;
  const bool stores = THREAD < kTileColumns / 4 && quad < OUTPUT_QUADS;
  const Addends addends = load_addends(token, stores ? quad : 0);

  [[unroll]] for (uint row = 0; row < kRows; ++row) sums[row] = 0;
  for (uint first = 0; first < kChunks; first += kLanes * kTurnsAtOnce) {
    Chunk chunks[kTurnsAtOnce][kRows];
    [[unroll]] for (uint turn = 0; turn < kTurnsAtOnce; ++turn) {
      [[unroll]] for (uint row = 0; row < kRows; ++row) {
        chunks[turn][row] =
            load_chunk(row_of_weights(row * kGroups + GROUP, first_column, kTileColumns),
                       min(first + turn * kLanes + LANE, kChunks - 1));
      }
    }
    [[unroll]] for (uint turn = 0; turn < kTurnsAtOnce; ++turn) {
      add_chunks(chunks[turn], token, first + turn * kLanes + LANE);
    }
  }
  add_lanes();

  if (!stores) return;
  const float depth = float(kChunks * kChunkOctets * 8);
  const float factor = kNorms ? 1.0 / sqrt(total_of(kTileRows) / depth + epsilon) : 1.0;
  store_projected(token, quad, totals_from(THREAD * 4) * factor,
                  kGated ? totals_from(kTileColumns + THREAD * 4) * factor : vec4(0), addends);
}
