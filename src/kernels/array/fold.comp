#version 450
// Folds a window that slides along one axis of a, leaving out what is beyond the axis. With a
// second operand, gives the element of b that lies where a is best, the first of equals.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"
#include "combine.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uvec2 row_strides;
  uint rows;
  uint inner;
  uint windows;
  uint first_row;  // this and the step wrap round when negative
  uint hop;
  uint row_step;
  uint taps;
  uint rank;
  uint walk[20];
};
#include "walk.glsl"

uvec2 compute(uint element) {
  const uvec3 places = locate(element);
  uint row = first_row + element / inner % windows * hop;
  uvec2 total = IS(kReal, kTypeA) && kFunction == kMax ? from_real(-3.402823466e38) : uvec2(0);
  uint best_row = rows;
  for (uint tap = 0; tap < taps; ++tap, row += row_step) {
    if (row >= rows) continue;
    const uvec2 value = load_a(places.x + row * row_strides.x);
    const bool first = best_row == rows;
    if (first || beats(kTypeA, value, total)) best_row = row;
    total = first ? value : combine(kTypeA, total, value);
  }
  if (kOperands == 1) return total;
  return best_row == rows ? from_int(-1) : load_b(places.y + best_row * row_strides.y);
}
#include "each_element.glsl"
