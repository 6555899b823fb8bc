#version 450
// Gathers from a table of codes that are quantised in blocks along one axis. a holds the indices, b
// the scales and c the codes. An index outside the rows that are bound gives zeros.
#extension GL_GOOGLE_include_directive : require
#include "../array/typed.glsl"

layout(binding = 4) restrict readonly buffer ZeroPoints { uint zero_words[]; };

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint elements;
  uint indices, all_rows, first_row, rows, row_elements;
  uint axis_length, axis_stride, block;  // of the quantised axis
  uint zero_blocks;                      // how many a line of zero points has room for, or 0
  uint bits, sign_bit, usual_zero;
};

// A signed code is made unsigned by turning its sign bit, which adds the same to its zero point.
int code_in(uint word, uint index) {
  return int(bitfieldExtract(word, int(index * bits % 32), int(bits)) ^ sign_bit);
}

uvec2 compute(uint element) {
  const uint slice = element / row_elements;
  const uvec2 index = load_a(slice % indices);
  const bool from_end = int(index.y) < 0;
  const uint row = index.x + (from_end ? all_rows : 0) - first_row;
  if (index.y != uint(int(index.x) >> 31) || row >= rows) return from_real(0);

  const uint place = (slice / indices * rows + row) * row_elements + element % row_elements;
  const uint line = place / axis_stride / axis_length, inner = place % axis_stride;
  const uint own_block = place / axis_stride % axis_length / block;
  const uint scale = (line * CEIL_DIV(axis_length, block) + own_block) * axis_stride + inner;
  const uint zero = (line * zero_blocks + own_block) * axis_stride + inner;
  const uint word_codes = 32 / bits;
  const int centre = zero_blocks > 0 ? code_in(zero_words[zero / word_codes], zero) : int(usual_zero);
  const int code = code_in(load_c_words[place / word_codes], place);
  return from_real(float(code - centre) * REAL(load_b(scale)));
}
#include "../array/each_element.glsl"
