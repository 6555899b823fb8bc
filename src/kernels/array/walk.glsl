// Where each operand holds the partner of an output element.
//
// The parameters end with `rank` and `walk`: each operand's offset and then, for each axis from
// the innermost, its size and each operand's stride. Negative strides wrap round.

uvec3 walk_entries(uint first) {
  return uvec3(walk[first], kOperands > 1 ? walk[first + 1] : 0,
               kOperands > 2 ? walk[first + 2] : 0);
}

uvec3 run_start;

uvec3 locate(uint element) {
  if (place_in_run > 0) return run_start + place_in_run * walk_entries(kOperands + 1);
  uvec3 places = walk_entries(0);
  uint next = kOperands;
  for (uint axis = 1; axis < rank; ++axis, next += kOperands + 1) {
    const uint outer = element / walk[next];
    places += (element - outer * walk[next]) * walk_entries(next + 1);
    element = outer;
  }
  return run_start = places + element * walk_entries(next + 1);
}
