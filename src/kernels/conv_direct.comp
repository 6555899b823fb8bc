#version 450
// Depthwise convolution, and any other whose groups are too narrow for a matrix product.
// A thread takes four output channels of kStrip neighbouring pixels.
// Weights are [tap][input channel of the group][output channel, rounded up to 16].
#extension GL_GOOGLE_include_directive : require
#include "tensor.glsl"
#include "chain.glsl"
#include "window.glsl"
#include "epilogue.glsl"

layout(constant_id = 31) const uint kStrip = 1;
const bool kDepthwise = kGroupInputChannels * kGroupOutputChannels == 1u;
// Four output channels then read the same quads of input.
const bool kWholeQuads = (kGroupInputChannels | kGroupOutputChannels) % 4u == 0u;
const uint kChannelsPerLoad = kWholeQuads ? 4u : 1u;

layout(push_constant) uniform Parameters {
  WINDOW_PARAMETERS
  uvec2 strips_divisor;
  uvec2 height_divisor;
};

// `channels` are the inputs of the four output channels in `quad`.
vec4 load_input(uint pixel, uint quad, uvec4 channels) {
  if (kDepthwise) return source_quad(pixel * kInputQuads + quad);
  if (kWholeQuads) return source_quad(pixel * kInputQuads + channels.x / 4);
  const uvec4 places = pixel * kInputQuads * 4 + channels;
  return vec4(source_element(places.x), source_element(places.y), source_element(places.z),
              source_element(places.w));
}

void main() {
  const uint item = WORKGROUP * kThreads + THREAD;
  const uint quad = item % kOutputQuads;
  uint image = item / kOutputQuads;
  const uint x = split_off(image, strips_divisor) * kStrip;
  const uint y = split_off(image, height_divisor);
  if (image >= images) return;

  const uvec2 origin = window_origin(uvec2(x, y), padding);
  const uvec4 output_channels = min(quad * 4 + uvec4(0, 1, 2, 3), uvec4(kOutputChannels - 1));
  const uvec4 first_channels = output_channels / kGroupOutputChannels * kGroupInputChannels;
  const uint first_weight = first_weight_quad(0, kOutputChannels) + quad;
  vec4 sums[kStrip];
  [[unroll]] for (uint step = 0; step < kStrip; ++step) sums[step] = weights_floats[quad];

  for (uint row = 0; row < kKernelHeight; ++row) {
    for (uint channel = 0; channel < kGroupInputChannels; channel += kChannelsPerLoad) {
      for (uint column = 0; column < kKernelWidth; ++column) {
        mat4 weights;
        [[unroll]] for (uint lane = 0; lane < kChannelsPerLoad; ++lane) {
          const uint line = (row * kKernelWidth + column) * kGroupInputChannels + channel + lane;
          weights[lane] = weights_quad(first_weight + line * BIAS_QUADS(kOutputChannels));
        }
        // Loads are clamped, not skipped, so that the driver can share them among the taps.
        [[unroll]] for (uint step = 0; step < kStrip; ++step) {
          const uvec2 position =
              origin + uvec2(step * kStrideX + column * kDilationX, row * kDilationY);
          const uint pixel = pixel_index(image, min(position, input_size - 1), input_size);
          const vec4 value = mix(vec4(0), load_input(pixel, quad, first_channels + channel),
                                 bvec4(inside(position, input_size)));
          sums[step] += kWholeQuads ? weights * value : weights[0] * value;
        }
      }
    }
  }

  [[unroll]] for (uint step = 0; step < kStrip; ++step) {
    if (x + step >= output_size.x) break;
    const uint pixel = pixel_index(image, uvec2(x + step, y), output_size);
    store_pixel(pixel, quad, finish(sums[step], load_operand(pixel, quad)));
  }
}
