#version 450
// Greedy non-maximum suppression, a workgroup for each list of boxes. Each turn keeps the first box
// that is still open. A box's state is read and written by one thread only.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"
#include "combine.glsl"
#include "least.glsl"
#include "real_math.glsl"

const uint kDropped = 0, kOpen = 1, kKept = 2;

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint count;
  uint limit;
  float greatest_overlap;
};

vec4 load_box(uint index) {
  return vec4(REAL(load_a(4 * index)), REAL(load_a(4 * index + 1)), REAL(load_a(4 * index + 2)),
              REAL(load_a(4 * index + 3)));
}

bool overlap(vec4 a, vec4 b) {
  const vec2 sides = min(a.zw, b.zw) - max(a.xy, b.xy);
  precise const float both = sides.x * sides.y;
  precise const float either = (a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y) - both;
  return sides.x > 0 && sides.y > 0 && exact_divide(both, either) > greatest_overlap;
}

void main() {
  const uint start = WORKGROUP * count, end = start + count;
  for (uint box = start + THREAD; box < end; box += kThreads) output_words[box] = load_b(box).x;
  vec4 last_kept = vec4(0);  // which overlaps nothing
  for (uint turn = 0; turn < limit; ++turn) {
    uint own_first = end;
    for (uint box = start + THREAD; box < end; box += kThreads) {
      if (output_words[box] != kOpen) continue;
      if (overlap(last_kept, load_box(box))) {
        output_words[box] = kDropped;
      } else {
        own_first = min(own_first, box);
      }
    }
    const uint chosen = least_in_workgroup(own_first);
    if (chosen == end) break;
    if (chosen == own_first) output_words[chosen] = kKept;
    last_kept = load_box(chosen);
  }
}
