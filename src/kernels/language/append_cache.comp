#version 450
// Appends the keys and values of a prompt to the cache, a quad a thread.
#extension GL_GOOGLE_include_directive : require
#include "../tensor.glsl"

#ifdef HALF
#define Quad uvec2
#define pack_quad pack_halves
#else
#define Quad vec4
#define pack_quad vec4
#endif
#include "heads.glsl"

void main() {
  const uint item = WORKGROUP * kThreads + THREAD;
  const uint row = item / kDepthQuads, quad = item % kDepthQuads;
  const uint plane = row / tokens, step = row % tokens;
  if (plane < batch * kHeads) append_entry(plane, step, quad, new_entry(plane, step, quad));
}
