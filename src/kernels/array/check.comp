#version 450
// Reports an integer that is out of range. The output starts as zeros, and stays so if none is.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"
#include "combine.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uvec2 least;
  uvec2 greatest;
};

void main() {
  const uint element = WORKGROUP * kThreads + THREAD;
  if (element >= elements) return;
  const uvec2 value = load_a(element);
  if (!less(kSigned, value, least) && !less(kSigned, greatest, value)) return;
  if (atomicExchange(output_words[0], 1) != 0) return;
  output_words[2] = value.x;
  output_words[3] = value.y;
}
