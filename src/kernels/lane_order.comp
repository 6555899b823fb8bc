#version 450
// Multiplies one fragment of `source` by one of weights, read in lane order as the products do.
#extension GL_GOOGLE_include_directive : require
#include "tier.glsl"
#include "tensor.glsl"

READER(weights, 2, true)

#include "fragment.glsl"

void main() {
  Weights weights;
  if (weights.length() != 8) return;
  weights = load_weights(0);
  Activations rows;
  coopMatLoad(rows, source_halves, 0, kFragK / 4, kRowMajor);
  coopMatStore(multiply_add(rows, weights, Sums(0.0)), output_floats, 0, kFragN / 4, kRowMajor);
}
