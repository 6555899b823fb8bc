#version 450
// (x - mean) / sqrt(variance + epsilon) * gain + shift, along rows that stay in registers. The
// variance is of the centred values: E[x x] - mean^2 cancels to noise when the mean is large.
#extension GL_GOOGLE_include_directive : require
#include "../tensor.glsl"

layout(constant_id = 3) const uint kRowQuads = 1;
layout(constant_id = 4) const uint kRowLanes = 1;  // the threads that share a row: a multiple of 4
layout(constant_id = 5) const bool kCentres = true;
layout(constant_id = 6) const bool kShifts = true;
layout(constant_id = 7) const bool kGainIsHalf = false;
layout(constant_id = 8) const bool kShiftIsHalf = false;
layout(constant_id = 9) const bool kSkips = false;
layout(constant_id = 10) const bool kSkipIsHalf = false;
const uint kTurns = CEIL_DIV(kRowQuads, kRowLanes);

READER(gain, 2, kGainIsHalf)
READER(shift, 3, kShiftIsHalf)
READER(skip, 4, kSkipIsHalf)

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint rows;
  float epsilon;
};

shared float partials[2][kThreads];

float row_mean(vec4 sums, uint pass) {
  partials[pass][THREAD] = dot(sums, vec4(1));
  barrier();
  vec4 totals = vec4(0);
  [[unroll]] for (uint lane = 0; lane < kRowLanes; ++lane) {
    totals[lane % 4] += partials[pass][THREAD / kRowLanes * kRowLanes + lane];
  }
  return dot(totals, vec4(1)) / float(kRowQuads * 4);
}

uint quad_of(uint turn) { return turn * kRowLanes + THREAD % kRowLanes; }

void main() {
  const uint row = WORKGROUP * (kThreads / kRowLanes) + THREAD / kRowLanes;
  vec4 values[kTurns], gains[kTurns], shifts[kTurns];
  vec4 sums = vec4(0);
  [[unroll]] for (uint turn = 0; turn < kTurns; ++turn) {
    const uint quad = min(quad_of(turn), kRowQuads - 1);
    const uint place = min(row, rows - 1) * kRowQuads + quad;
    values[turn] = source_quad(place);
    if (kSkips) values[turn] += skip_quad(place);
    gains[turn] = gain_quad(quad);
    shifts[turn] = kShifts ? shift_quad(quad) : vec4(0);
    if (quad_of(turn) < kRowQuads) sums += values[turn];
  }
  const float mean = kCentres ? row_mean(sums, 0) : 0.0;
  sums = vec4(0);
  [[unroll]] for (uint turn = 0; turn < kTurns; ++turn) {
    values[turn] -= mean;
    if (quad_of(turn) < kRowQuads) sums += values[turn] * values[turn];
  }
  const float factor = 1.0 / sqrt(row_mean(sums, 1) + epsilon);
  [[unroll]] for (uint turn = 0; turn < kTurns; ++turn) {
    if (row >= rows || quad_of(turn) >= kRowQuads) continue;
    store_quad(row * kRowQuads + quad_of(turn), values[turn] * factor * gains[turn] + shifts[turn]);
  }
}
