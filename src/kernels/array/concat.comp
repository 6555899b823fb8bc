#version 450
// Joins two or three arrays along an axis. Each one's offset is moved back by where it starts.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint line;  // these three count output elements, from the joined axis inwards
  uint end_of_a;
  uint end_of_b;
  uint rank;
  uint walk[26];
};
#include "walk.glsl"

uvec2 compute(uint element) {
  const uvec3 places = locate(element);
  const uint within = element % line;
  if (within < end_of_a) return load_a(places.x);
  return kOperands == 2 || within < end_of_b ? load_b(places.y) : load_c(places.z);
}
#include "each_element.glsl"
