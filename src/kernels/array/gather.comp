#version 450
// Reads a along one axis, at the indices in b. Negative indices count from the end.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint rows;
  uint row_stride;
  uint rank;
  uint walk[27];
};
#include "walk.glsl"

// An index out of range is for check.comp to report. Here it must only do no harm.
uvec2 compute(uint element) {
  const uvec3 places = locate(element);
  const uvec2 index = load_b(places.y);
  return load_a(places.x + min(index.x + (int(index.y) < 0 ? rows : 0), rows - 1) * row_stride);
}
#include "each_element.glsl"
