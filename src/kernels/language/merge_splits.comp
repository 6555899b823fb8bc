#version 450
// Joins the means that cached_attention.comp gave for each split of the keys. A workgroup takes
// kQuads of one query, and its threads share the splits in kWays.
#extension GL_GOOGLE_include_directive : require
#include "../tensor.glsl"

const uint kQuads = 4;
const uint kWays = kThreads / kQuads;

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint depth_quads, splits;
};

shared vec4 way_sums[kThreads];
shared vec2 way_weights[kThreads];

vec4 sums = vec4(0);
float peak = -3e38, total = 0;

void include(vec4 other_sums, float other_peak, float other_total) {
  const float new_peak = max(peak, other_peak);
  const vec2 shrinks = exp2(vec2(peak, other_peak) - new_peak);
  sums = sums * shrinks.x + other_sums * shrinks.y;
  total = total * shrinks.x + other_total * shrinks.y;
  peak = new_peak;
}

void main() {
  const uint pieces = CEIL_DIV(depth_quads, kQuads);
  const uint query = WORKGROUP / pieces, quad = WORKGROUP % pieces * kQuads + THREAD % kQuads;
  const uint way = THREAD / kQuads;
  for (uint split = way; split < splits; split += kWays) {
    const uint start = (query * splits + split) * (depth_quads + 1);
    include(source_floats[start + min(quad, depth_quads - 1)], source_floats[start + depth_quads].x,
            1.0);
  }
  [[unroll]] for (uint ways = kWays / 2; ways > 0; ways /= 2) {
    if (way >= ways && way < 2 * ways) {
      way_sums[THREAD] = sums;
      way_weights[THREAD] = vec2(peak, total);
    }
    barrier();
    const uint other = THREAD + ways * kQuads;
    if (way < ways) include(way_sums[other], way_weights[other].x, way_weights[other].y);
  }
  if (way > 0 || quad >= depth_quads) return;
  store_quad(query * depth_quads + quad, total == 0 ? vec4(0) : sums / total);
}
