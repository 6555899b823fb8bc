#version 450
// One pass of Stockham's Fourier transform, of any radix. It joins `radix` transforms of `joined`
// bins each into one, so a single pass whose radix is the length sums directly.
// b holds the length's roots of unity. A thread takes the real or the imaginary part of one bin.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint bins;
  uint period;
  uint samples;  // those after them are zero
  uint sample_stride;
  uint part_stride;
  bool is_complex;
  uint radix;
  uint joined;
  float scale;
  uint rank;
  uint walk[20];
};
#include "walk.glsl"

uvec2 compute(uint element) {
  const uint bin = element / 2 % bins, span = joined * radix;
  const uint start = locate(element / 2 / bins).x, turn = bin % span * (period / span);
  uint phase = 0;
  float total = 0;
  for (uint index = bin / span * joined + bin % joined; index < samples; index += period / radix) {
    const uint place = start + index * sample_stride;
    vec2 root = vec2(REAL(load_b(2 * phase)), REAL(load_b(2 * phase + 1)));
    root = element % 2 == 0 ? vec2(root.x, -root.y) : root.yx;
    total += REAL(load_a(place)) * root.x;
    if (is_complex) total += REAL(load_a(place + part_stride)) * root.y;
    phase += turn - (phase + turn >= period ? period : 0);
  }
  return from_real(total * scale);
}
#include "each_element.glsl"
