#version 450
// Moves a tensor inside a larger or smaller one, and fills the rest with a constant.
#extension GL_GOOGLE_include_directive : require
#include "tensor.glsl"

layout(constant_id = 3) const uint kRank = 1;

// Axes are the output's, innermost first.
layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint inner_size;  // without the padding of a channels-last output
  float fill;
  uint sizes[6];
  uint before[6];  // wraps round when negative
  uint source_sizes[6];
  uint source_strides[6];
};

float compute(uint element) {
  if (element % sizes[0] >= inner_size) return 0.0;
  uint place = 0;
  [[unroll]] for (uint axis = 0; axis < kRank; ++axis) {
    const uint coordinate = element % sizes[axis] - before[axis];
    if (coordinate >= source_sizes[axis]) return fill;
    place += coordinate * source_strides[axis];
    element /= sizes[axis];
  }
  return source_element(place);
}

void main() {
  const uint first = (WORKGROUP * kThreads + THREAD) * 4;
  if (first >= elements) return;
  store_quad(first / 4,
             vec4(compute(first), compute(first + 1), compute(first + 2), compute(first + 3)));
}
