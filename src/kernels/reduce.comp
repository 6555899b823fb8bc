#version 450
// [outer, rows, inner] -> [outer, slices, inner], each slice of the rows reduced to one value.
// A workgroup takes kColumns quads of output, and its other threads share out their rows.
#extension GL_GOOGLE_include_directive : require
#include "tensor.glsl"

const uint kSum = 0, kMax = 1, kSoftmaxStatistics = 2;
layout(constant_id = 3) const uint kKind = kSum;
layout(constant_id = 4) const uint kColumns = 1;
layout(constant_id = 5) const bool kWholeQuads = false;  // inner is a multiple of 4
const uint kWays = kThreads / kColumns;  // a power of two

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;  // of the output
  uint rows;
  uint inner;
  uint slices;
  uint slice_rows;
  float scale;
  uint second_output_quad;  // where the softmax's sums follow its maxima
};

shared vec4 partials[kThreads];

vec4 combine(bool maximum, vec4 a, vec4 b) { return maximum ? max_or_nan(a, b) : a + b; }

vec4 load_row(uvec4 places, uint row) {
  places += row * inner;
  if (kWholeQuads) return source_quad(places.x / 4);
  return vec4(source_element(places.x), source_element(places.y), source_element(places.z),
              source_element(places.w));
}

// With `exponentiate`, reduces exp(x - shift).
vec4 reduce(uint quad, bool maximum, bool exponentiate, vec4 shift) {
  const uvec4 element = min(quad * 4 + uvec4(0, 1, 2, 3), uvec4(elements - 1));
  const uvec4 line = element / inner;
  const uvec4 first_row = line % slices * slice_rows;
  const uvec4 places = (line / slices * rows + first_row) * inner + element % inner;
  // Only whole quads are sliced, so the four lanes agree on this.
  const uint count = min(slice_rows, rows - first_row.x);

  const vec4 nothing = vec4(maximum ? MINUS_INFINITY : 0.0);
  vec4 total = nothing;
  for (uint first = THREAD / kColumns; first < count; first += 4 * kWays) {
    [[unroll]] for (uint turn = 0; turn < 4; ++turn) {
      const uint row = first + turn * kWays;
      const vec4 value = load_row(places, min(row, count - 1));
      total = combine(maximum, total,
                      row >= count ? nothing : exponentiate ? exp(value - shift) : value);
    }
  }
  if (kWays == 1) return total;
  partials[THREAD] = total;
  [[unroll]] for (uint reach = kThreads / 2; reach >= kColumns; reach /= 2) {
    barrier();
    if (THREAD < reach) {
      partials[THREAD] = combine(maximum, partials[THREAD], partials[THREAD + reach]);
    }
  }
  barrier();
  return partials[THREAD % kColumns];
}

void main() {
  const uint quads = CEIL_DIV(elements, 4);
  const uint wanted = WORKGROUP * kColumns + THREAD % kColumns;
  const uint quad = min(wanted, quads - 1);
  const bool writes = THREAD < kColumns && wanted < quads;

  const vec4 result = reduce(quad, kKind != kSum, false, vec4(0));
  if (writes) store_quad(quad, result * scale);
  if (kKind == kSoftmaxStatistics) {
    barrier();
    const vec4 sum = reduce(quad, false, true, result);
    if (writes) store_quad(second_output_quad + quad, sum);
  }
}
