// A convolution's packed weights, and the chain that follows it. The chain's one tensor operand
// has the output's shape and layout.

CHAIN(apply_epilogue, 3)
READER(weights, 2, kInputIsHalf)
READER(operand, 3, kInputIsHalf)

// Packed weights are an fp32 bias, its channels rounded up to 16, and then the weights in the
// model's type. `start` counts 16 bytes.
#define BIAS_QUADS(channels) (CEIL_DIV(channels, 16u) * 4u)
uint first_weight_quad(uint start, uint channels) {
  return (start + BIAS_QUADS(channels)) * (kInputIsHalf ? 2 : 1);
}

vec4 load_operand(uint pixel, uint quad) {
  return READS_TENSOR(apply_epilogue) ? operand_quad(pixel * kOutputQuads + quad) : vec4(0);
}

vec4 finish(vec4 biased_sum, vec4 operand) { return apply_epilogue(biased_sum, operand, vec4(0)); }
