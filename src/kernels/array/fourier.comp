#version 450
// A discrete Fourier transform of any length, summed directly. b holds the length's roots of unity.
// A thread takes the real or the imaginary part of one bin.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint bins;
  uint period;
  uint samples;
  uint sample_stride;
  uint part_stride;
  bool is_complex;
  uint rank;
  uint walk[23];
};
#include "walk.glsl"

uvec2 compute(uint element) {
  const uint bin = element / 2 % bins;
  uint place = locate(element / 2 / bins).x, phase = 0;
  float total = 0;
  for (uint done = 0; done < samples; ++done, place += sample_stride) {
    vec2 root = vec2(REAL(load_b(2 * phase)), REAL(load_b(2 * phase + 1)));
    root = element % 2 == 0 ? vec2(root.x, -root.y) : root.yx;
    total += REAL(load_a(place)) * root.x;
    if (is_complex) total += REAL(load_a(place + part_stride)) * root.y;
    phase += bin - (phase + bin >= period ? period : 0);
  }
  return from_real(total);
}
#include "each_element.glsl"
