#version 450
// A chain over up to three tensors, each read through its own strides. With no steps it is the
// copy that transposes, broadcasts, casts or changes a layout.
#extension GL_GOOGLE_include_directive : require
#include "tensor.glsl"
#include "chain.glsl"

CHAIN(apply_chain, 3)
layout(constant_id = 21) const uint kRank = 1;
layout(constant_id = 22) const uint kTensors = 1;
layout(constant_id = 23) const uint kWholeQuads = 0;  // bit t: tensor t can be read by quads
layout(constant_id = 24) const bool kRagged = false;  // quads straddle the innermost axis
layout(constant_id = 25) const bool kFirstIsHalf = false;
layout(constant_id = 26) const bool kSecondIsHalf = false;
const uint kQuadsPerThread = 2;

READER(first, 2, kFirstIsHalf)
READER(second, 3, kSecondIsHalf)

// Axes are the output's, innermost first.
layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint inner_size;  // without the padding of a channels-last output
  uint sizes[6];
  uint strides[6][3];
};

// Where each tensor holds the partner of an output element; w is its innermost coordinate.
uvec4 locate(uint element) {
  uvec4 place = uvec4(0);
  [[unroll]] for (uint axis = 0; axis < kRank; ++axis) {
    const uint outer = axis + 1 < kRank ? element / sizes[axis] : 0;
    const uint coordinate = element - outer * sizes[axis];
    place += coordinate * uvec4(strides[axis][0], strides[axis][1], strides[axis][2], axis == 0);
    element = outer;
  }
  return place;
}

bool by_quads(uint tensor) { return (kWholeQuads & (1u << tensor)) != 0; }
bool by_elements(uint tensor) { return tensor < kTensors && !by_quads(tensor); }

vec4 compute(uint quad) {
  const uvec4 start = locate(quad * 4);
  if (start.w >= inner_size) return vec4(0);
  vec4 x = vec4(0), y = vec4(0), z = vec4(0);
  if (by_quads(0)) x = source_quad(start.x / 4);
  if (by_quads(1)) y = first_quad(start.y / 4);
  if (by_quads(2)) z = second_quad(start.z / 4);
  [[unroll]] for (uint lane = 0; lane < 4; ++lane) {
    const uvec3 steps = uvec3(strides[0][0], strides[0][1], strides[0][2]);
    const uvec3 place = kRagged ? locate(min(quad * 4 + lane, elements - 1)).xyz
                                : start.xyz + min(lane, inner_size - 1 - start.w) * steps;
    if (by_elements(0)) x[lane] = source_element(place.x);
    if (by_elements(1)) y[lane] = first_element(place.y);
    if (by_elements(2)) z[lane] = second_element(place.z);
  }
  const vec4 result = apply_chain(x, y, z);
  return kRagged ? result : zero_from(result, start.w, inner_size);
}

void main() {
  const uint first = WORKGROUP * kQuadsPerThread * kThreads + THREAD;
  const uint quads = CEIL_DIV(elements, 4);
  vec4 results[kQuadsPerThread];
  [[unroll]] for (uint turn = 0; turn < kQuadsPerThread; ++turn) {
    results[turn] = compute(min(first + turn * kThreads, quads - 1));
  }
  [[unroll]] for (uint turn = 0; turn < kQuadsPerThread; ++turn) {
    if (first + turn * kThreads < quads) store_quad(first + turn * kThreads, results[turn]);
  }
}
