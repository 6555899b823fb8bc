// What the two kernels of a projection share: its weights, read as the model stores them, and what
// follows the product. A row of weights is read in chunks of up to 16 bytes, each within one block.
#include "../chain.glsl"

CHAIN(activate, 3)
layout(constant_id = 21) const uint kBits = 4;  // 16 for halves, which have no scales
layout(constant_id = 22) const uint kChunkWords = 4;
layout(constant_id = 23) const uint kChunks = 1;     // that the input's rows span
layout(constant_id = 24) const uint kRowBlocks = 1;  // that a stored row has
layout(constant_id = 25) const uint kBlockChunks = 1;
layout(constant_id = 26) const uint kZeroPoints = 0;
layout(constant_id = 27) const bool kModelIsHalf = false;  // the scales, zero points and bias
layout(constant_id = 28) const bool kBiased = false;
layout(constant_id = 29) const bool kGated = false;
layout(constant_id = 30) const bool kAdds = false;
layout(constant_id = 31) const bool kResidualIsHalf = false;
const uint kPackedZeros = 1, kRealZeros = 2;
const uint kChunkOctets = kChunkWords * 4u / kBits;

READER(weights, 2, true)
layout(binding = 2) restrict readonly buffer WideChunks { uvec4 wide_chunks[]; };
layout(binding = 3) restrict readonly buffer Scales { uint scale_words[]; };
layout(binding = 4) restrict readonly buffer ZeroPoints { uint zero_words[]; };
READER(bias, 5, kModelIsHalf)
READER(residual, 6, kResidualIsHalf)

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint tokens;
  uint columns;  // of the output; a gated projection has twice as many rows of weights
  float epsilon;
};
#define OUTPUT_QUADS CEIL_DIV(columns, 4u)

// Still as loaded, so that nothing waits for memory before the chunk is used.
struct Chunk {
  uvec4 words;
  uint scale_word, zero_word;
  uint block, zero_bit;
};

// A tile's rows of weights are those of its columns, and then those that they gate.
uint row_of_weights(uint tile_row, uint first_column, uint tile_columns) {
  return min(first_column + tile_row % tile_columns, columns - 1) +
         tile_row / tile_columns * columns;
}

Chunk load_chunk(uint row, uint index) {
  const uint place = row * (kRowBlocks * kBlockChunks) + index;
  Chunk chunk = Chunk(uvec4(0), 0, 0, row * kRowBlocks + index / kBlockChunks, 0);
  if (kChunkWords == 4) chunk.words = wide_chunks[place];
  if (kChunkWords == 2) chunk.words.xy = weights_halves[place];
  if (kChunkWords == 1) chunk.words.x = weights_words[place];
  const uint real_word = kModelIsHalf ? chunk.block / 2 : chunk.block;
  if (kBits < 16) chunk.scale_word = scale_words[real_word];
  if (kZeroPoints == kRealZeros) chunk.zero_word = zero_words[real_word];
  if (kZeroPoints == kPackedZeros) {
    chunk.zero_bit = row * (CEIL_DIV(kRowBlocks * kBits, 8u) * 8) + index / kBlockChunks * kBits;
    chunk.zero_word = zero_words[chunk.zero_bit / 32];
  }
  return chunk;
}

float real_in(uint word, uint index) {
  return kModelIsHalf ? unpackHalf2x16(word >> (index % 2 * 16)).x : uintBitsToFloat(word);
}

float scale_of(Chunk chunk) { return kBits < 16 ? real_in(chunk.scale_word, chunk.block) : 1.0; }

// Four weights less their zero point. Converting an integer is slow on most GPUs, so each code is
// set into the mantissa of a power of two whose last place there is worth 1.
vec4 centred_quad(Chunk chunk, uint quad) {
  if (kBits == 16) return unpack_halves(quad == 0 ? chunk.words.xy : chunk.words.zw);
  const uint mask = (1u << kBits) - 1u;
  const uvec4 first_bits = (quad * 4 + uvec4(0, 1, 2, 3)) * kBits % 32;
  const uvec4 halves = uvec4(chunk.words[quad * kBits / 8]) >> (first_bits & 16u);
  const uvec4 powers = (150u - first_bits % 16) << 23;
  const vec4 raised = uintBitsToFloat((halves & (uvec4(mask) << (first_bits % 16))) | powers);
  if (kZeroPoints == kRealZeros) {
    precise vec4 codes = raised - uintBitsToFloat(powers);
    precise vec4 centred = codes - real_in(chunk.zero_word, chunk.block);
    return centred;
  }
  const uint zero =
      kZeroPoints == kPackedZeros ? (chunk.zero_word >> (chunk.zero_bit % 32)) & mask : mask / 2 + 1;
  precise vec4 centred = raised - (uintBitsToFloat(powers) + float(zero));
  return centred;
}

// What is added to four sums, and to those that they gate.
struct Addends {
  vec4 bias, gated_bias, residual;
};

vec4 bias_from(uint first_row, uint quad) {
  if (columns % 4 == 0) return bias_quad(first_row / 4 + quad);
  const uvec4 rows = first_row + min(quad * 4 + uvec4(0, 1, 2, 3), columns - 1);
  return vec4(bias_element(rows.x), bias_element(rows.y), bias_element(rows.z),
              bias_element(rows.w));
}

Addends load_addends(uint token, uint quad) {
  Addends addends = Addends(vec4(0), vec4(0), vec4(0));
  if (kBiased) addends.bias = bias_from(0, quad);
  if (kBiased && kGated) addends.gated_bias = bias_from(columns, quad);
  if (kAdds) addends.residual = residual_quad(token * OUTPUT_QUADS + quad);
  return addends;
}

void store_projected(uint token, uint quad, vec4 sums, vec4 gated_sums, Addends addends) {
  sums += addends.bias;
  if (kGated) sums = activate(sums, vec4(0), vec4(0)) * (gated_sums + addends.gated_bias);
  store_quad(token * OUTPUT_QUADS + quad, sums + addends.residual);
}
