#version 450
// Rows of b are combined into rows of a. c has their destinations in rising order, and then which
// row of b each is. An output looks up its own updates, so their order is kept and none races.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"
#include "combine.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint width;
  uint updates;
};

uint count_below(uint row) {
  uint low = 0, high = updates;
  while (low < high) {
    const uint middle = (low + high) / 2;
    if (load_c(middle).x < row) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

uvec2 compute(uint element) {
  const uint row = element / width, end = count_below(row + 1);
  uint update = count_below(row);
  if (kFunction == kReplace && update < end) update = end - 1;
  uvec2 total = load_a(element);
  for (; update < end; ++update) {
    total = combine(kTypeA, total, load_b(load_c(updates + update).x * width + element % width));
  }
  return total;
}
#include "each_element.glsl"
