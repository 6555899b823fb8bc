// A window that slides over a channels-last image, whose channels are padded to a multiple of 8.

layout(constant_id = 21) const uint kOutputChannels = 8;
layout(constant_id = 22) const uint kInputChannels = 8;
layout(constant_id = 23) const uint kKernelHeight = 1;
layout(constant_id = 24) const uint kKernelWidth = 1;
layout(constant_id = 25) const uint kStrideY = 1;
layout(constant_id = 26) const uint kStrideX = 1;
layout(constant_id = 27) const uint kDilationY = 1;
layout(constant_id = 28) const uint kDilationX = 1;
layout(constant_id = 29) const uint kGroupInputChannels = 8;
layout(constant_id = 30) const uint kGroupOutputChannels = 8;
const uint kTaps = kKernelHeight * kKernelWidth;
const uint kInputQuads = CEIL_DIV(kInputChannels, 8u) * 2u;
const uint kOutputQuads = CEIL_DIV(kOutputChannels, 8u) * 2u;

// Sizes and coordinates are (x, y). A coordinate before the image wraps round, so one unsigned
// comparison finds both edges.
#define WINDOW_PARAMETERS \
  uint first_workgroup;   \
  uint images;            \
  uvec2 input_size;       \
  uvec2 output_size;      \
  uvec2 padding;

uvec2 window_origin(uvec2 position, uvec2 padding) {
  return position * uvec2(kStrideX, kStrideY) - padding;
}

uvec2 tap_offset(uint tap) {
  return uvec2(tap % kKernelWidth * kDilationX, tap / kKernelWidth * kDilationY);
}

bool inside(uvec2 position, uvec2 size) { return all(lessThan(position, size)); }

uint pixel_index(uint image, uvec2 position, uvec2 size) {
  return (image * size.y + position.y) * size.x + position.x;
}

void store_pixel(uint pixel, uint quad, vec4 value) {
  if (kOutputChannels % 8 != 0) value = zero_from(value, quad * 4, kOutputChannels);
  store_quad(pixel * kOutputQuads + quad, value);
}
