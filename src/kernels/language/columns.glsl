// A product's second operand, loaded from `scratch` once for several products. Each line there is
// one of its columns.
#ifdef MATRIX_UNITS
#define Columns Weights
#define ALONG_DEPTH [[unroll]]

Columns load_columns(uint place, uint stride) {
  Columns fragment;
  coopMatLoad(fragment, scratch, place, stride, kColumnMajor);
  return fragment;
}
#else
#define Columns mat4
#define ALONG_DEPTH  // plain fragments are shallow, so unrolling is left to the driver

Columns load_columns(uint place, uint stride) {
  return transpose(load_lines(place + LANE_QUAD * 4 * stride, stride));
}

Sums multiply_add(Activations a, Columns b, Sums c) { return c + b * a; }
#endif
