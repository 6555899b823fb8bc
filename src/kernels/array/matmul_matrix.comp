#version 450
// Batched products of two fp16 matrices on matrix units. Each of four teams takes a row of four
// fragments. Sizes and strides are multiples of 8, but for the rows of a.
#extension GL_GOOGLE_include_directive : require
#include "../tier.glsl"
#include "../tensor.glsl"

layout(constant_id = 8) const bool kByColumns = false;  // each line of b is a column

READER(weights, 2, true)
#include "../fragment.glsl"

layout(binding = 1) restrict readonly buffer SourceOctets { Octet source_octets[]; };

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint rows, columns, depth;
  uint line_a, line_b;  // strides, in elements
  uint rank;
  uint walk[25];
};
const uint kOperands = 2, place_in_run = 0;
#include "walk.glsl"

const uint kFrags = 4, kDepth = 32;
const uint kRows = kFrags * kFragM, kColumns = kFrags * kFragN;
const uint kStrideA = kDepth / 4 + kRowPadding;
const uint kLinesB = kByColumns ? kColumns : kDepth;
const uint kLengthB = kByColumns ? kDepth : kColumns;
const uint kStrideB = kLengthB / 4 + kRowPadding;
const uint kPartB = kRows * kStrideA;
const uint kSumStride = (kColumns / 4 + 1) * kQuadsPerSums;

// Copies a tile to `scratch`. Positions are (line, element); what lies beyond `size` is zero.
#define LOAD_TILE(memory, start, line, corner, size, lines, length, part, stride)         \
  for (uint item = THREAD; item < lines * length / 8; item += kThreads) {                 \
    const uvec2 own = uvec2(item / (length / 8), item % (length / 8) * 8);                \
    const uvec2 at = corner + own;                                                        \
    const bool exists = all(lessThan(at, size));                                          \
    store_octet(part + own.x * stride + own.y / 4,                                        \
                exists ? memory[(start + at.x * line + at.y) / 8] : Octet(0));            \
  }

void main() {
  const uvec2 tiles = CEIL_DIV(uvec2(rows, columns), uvec2(kRows, kColumns));
  const uint matrix = WORKGROUP / tiles.y / tiles.x;
  const uint row = WORKGROUP / tiles.y % tiles.x * kRows, column = WORKGROUP % tiles.y * kColumns;
  const uvec3 starts = locate(matrix);
  const uvec2 size_b = kByColumns ? uvec2(columns, depth) : uvec2(depth, columns);

  Sums sums[kFrags];
  [[unroll]] for (uint frag = 0; frag < kFrags; ++frag) sums[frag] = Sums(0.0);
  [[dont_unroll]] for (uint first = 0; first < depth; first += kDepth) {
    const uvec2 corner_b = kByColumns ? uvec2(column, first) : uvec2(first, column);
    LOAD_TILE(source_octets, starts.x, line_a, uvec2(row, first), uvec2(rows, depth), kRows, kDepth,
              0, kStrideA)
    LOAD_TILE(weights_octets, starts.y, line_b, corner_b, size_b, kLinesB, kLengthB, kPartB,
              kStrideB)
    barrier();
    [[unroll]] for (uint k = 0; k < kDepth; k += kFragK) {
      const Activations a = load_activations(TEAM * kFragM * kStrideA + k / 4, kStrideA);
      [[unroll]] for (uint frag = 0; frag < kFrags; ++frag) {
        const uint n = frag * kFragN;
        if (kByColumns) {
          sums[frag] = multiply_add_columns(a, kPartB + n * kStrideB + k / 4, kStrideB, sums[frag]);
        } else {
          sums[frag] = multiply_add_rows(a, kPartB + k * kStrideB + n / 4, kStrideB, sums[frag]);
        }
      }
    }
    barrier();
  }

  [[unroll]] for (uint frag = 0; frag < kFrags; ++frag) {
    store_sums(sums[frag], TEAM * kFragM * kSumStride + frag * kFragN / 4 * kQuadsPerSums,
               kSumStride);
  }
  barrier();
  for (uint item = THREAD; item < kRows * kColumns / 4; item += kThreads) {
    const uvec2 own = uvec2(item / (kColumns / 4), item % (kColumns / 4));
    const uvec2 at = uvec2(row, column / 4) + own;
    if (at.x >= rows || at.y >= columns / 4) continue;
    store_quad((matrix * rows + at.x) * (columns / 4) + at.y,
               read_sums(own.x * kSumStride + own.y * kQuadsPerSums));
  }
}
