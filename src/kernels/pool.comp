#version 450
// Maximum or average over a window; a thread takes four channels of one output pixel.
#extension GL_GOOGLE_include_directive : require
#include "tensor.glsl"
#include "window.glsl"

layout(constant_id = 31) const bool kMaximum = false;
layout(constant_id = 32) const bool kCountPadding = false;

layout(push_constant) uniform Parameters {
  WINDOW_PARAMETERS
  uvec2 width_divisor;
  uvec2 height_divisor;
  uvec2 padded_size;  // a window that ceil_mode adds reaches past even this
};

void main() {
  const uint item = WORKGROUP * kThreads + THREAD;
  const uint quad = item % kOutputQuads;
  const uint pixel = item / kOutputQuads;
  uint image = pixel;
  const uint x = split_off(image, width_divisor);
  const uint y = split_off(image, height_divisor);
  if (image >= images) return;

  const uvec2 origin = window_origin(uvec2(x, y), padding);
  vec4 total = vec4(kMaximum ? MINUS_INFINITY : 0.0);
  uint count = 0;
  for (uint tap = 0; tap < kTaps; ++tap) {
    const uvec2 position = origin + tap_offset(tap);
    const bool real = inside(position, input_size);
    if (kCountPadding ? inside(position + padding, padded_size) : real) ++count;
    if (!real) continue;
    const vec4 value = source_quad(pixel_index(image, position, input_size) * kInputQuads + quad);
    total = kMaximum ? max_or_nan(total, value) : total + value;
  }
  store_pixel(pixel, quad, kMaximum ? total : total / float(max(count, 1u)));
}
