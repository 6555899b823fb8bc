#version 450
// A weighted sum of a few rows of a: b has their indices and c their weights, in the same places.
// A tap whose index is out of range is left out.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"

layout(constant_id = 8) const uint kTaps = 0;  // `taps`, where it is worth a pipeline

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint rows;
  uint row_stride;
  uint taps;
  uint rank;
  uint walk[26];
};
#include "walk.glsl"

uvec2 compute(uint element) {
  const uvec3 places = locate(element);
  float total = 0;
  for (uint index = 0; index < (kTaps > 0 ? kTaps : taps); ++index) {
    const uint tap = places.y + index;
    const uint row = load_b(tap).x;
    if (row < rows) total += REAL(load_c(tap)) * REAL(load_a(places.x + row * row_stride));
  }
  return from_real(total);
}
#include "each_element.glsl"
