// What the kernels that apply a function element by element begin with.
#include "typed.glsl"
#include "combine.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint rank;
  uint walk[29];
};
#include "walk.glsl"
