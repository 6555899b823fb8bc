#version 450
// One pass of a stable merge sort. a is [lines, count, width], and b holds for each line the order
// of its keys, sorted within each run. A thread finds its own output by binary search.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"
#include "combine.glsl"

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint count;
  uint width;
  uint run;
  bool descending;
};

// A NaN counts as the greatest, so that the order is total.
bool is_below(uvec2 a, uvec2 b) {
  return !is_nan(kTypeA, a) && (is_nan(kTypeA, b) || less(kTypeA, a, b));
}

// Takes places in b.
bool precedes(uint line_start, uint left, uint right) {
  const uvec2 keys = (line_start + uvec2(load_b(left).x, load_b(right).x)) * width;
  for (uint part = 0; part < width; ++part) {
    const uvec2 a = load_a(keys.x + part), b = load_a(keys.y + part);
    if (is_below(a, b)) return !descending;
    if (is_below(b, a)) return descending;
  }
  return false;
}

uvec2 compute(uint element) {
  const uint line_start = element - element % count;
  const uint position = element % count % (2 * run);
  const uint left = element - position;
  const uint right = min(left + run, line_start + count);
  const uint left_size = right - left, right_size = min(run, line_start + count - right);
  // How many of the outputs before this one come from the left run.
  uint low = position - min(position, right_size), high = min(position, left_size);
  while (low < high) {
    const uint middle = (low + high) / 2;
    if (precedes(line_start, right + position - 1 - middle, left + middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  const uint next_left = left + low, next_right = right + position - low;
  const bool takes_right = position - low < right_size &&
                           (low == left_size || precedes(line_start, next_right, next_left));
  return load_b(takes_right ? next_right : next_left);
}
#include "each_element.glsl"
