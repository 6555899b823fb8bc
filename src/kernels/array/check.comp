#version 450
// Reports an integer that is out of range. Each workgroup has a report of its own: two int64 that
// start as zeros, and stay so unless it finds one.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"
#include "combine.glsl"
#include "least.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uvec2 least;
  uvec2 greatest;
  uint workgroups;
};

void main() {
  uint element = WORKGROUP * kThreads + THREAD;
  for (; element < elements; element += workgroups * kThreads) {
    const uvec2 value = load_a(element);
    if (less(kSigned, value, least) || less(kSigned, greatest, value)) break;
  }
  const uint first_wrong = least_in_workgroup(element);
  if (THREAD != 0 || first_wrong >= elements) return;
  output_words[4 * WORKGROUP] = 1;
  output_words[4 * WORKGROUP + 2] = load_a(first_wrong).x;
  output_words[4 * WORKGROUP + 3] = load_a(first_wrong).y;
}
