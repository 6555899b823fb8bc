// What every kernel starts from: its workgroup, its output, and readers for its inputs.
//
// The unit of storage is a quad of four elements. Halves are packed in 32-bit words with one
// writer a word, so no kernel needs 16-bit storage. Arithmetic is always fp32.
#extension GL_EXT_control_flow_attributes : require

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool kOutputIsHalf = false;
layout(constant_id = 2) const bool kInputIsHalf = false;
const uint kThreads = gl_WorkGroupSize.x;

#define CEIL_DIV(value, divisor) (((value) + (divisor) - 1u) / (divisor))
#define THREAD gl_LocalInvocationID.x
// A long or wide dispatch is cut into slices; each kernel's first parameter says where this starts.
#define WORKGROUP (first_workgroup + gl_WorkGroupID.x)

#ifdef MATRIX_UNITS
uvec2 pack_halves(vec4 value) {
  const f16vec4 halves = f16vec4(value);
  return uvec2(packFloat2x16(halves.xy), packFloat2x16(halves.zw));
}
vec4 unpack_halves(uvec2 words) { return vec4(unpackFloat2x16(words.x), unpackFloat2x16(words.y)); }
#else
// packHalf2x16 may truncate, a bias that adds up over a network's layers. So round to the nearest
// first, and make what is past the largest half infinite.
uvec2 pack_halves(vec4 value) {
  const uvec4 bits = floatBitsToUint(value);
  const vec4 rounded = uintBitsToFloat((bits + 0xFFFu + ((bits >> 13) & 1u)) & ~0x1FFFu);
  const vec4 exact = mix(value * 1e36, rounded, lessThan(abs(value), vec4(65520.0)));
  return uvec2(packHalf2x16(exact.xy), packHalf2x16(exact.zw));
}
vec4 unpack_halves(uvec2 words) { return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)); }
#endif

layout(binding = 0) restrict writeonly buffer OutputHalves { uvec2 output_halves[]; };
layout(binding = 0) restrict writeonly buffer OutputFloats { vec4 output_floats[]; };

void store_quad(uint quad, vec4 value) {
  if (kOutputIsHalf) {
    output_halves[quad] = pack_halves(value);
  } else {
    output_floats[quad] = value;
  }
}

// Declares a binding, with name_quad(index) and name_element(index).
#define READER(name, index, is_half)                                                     \
  layout(binding = index) restrict readonly buffer name##Halves { uvec2 name##_halves[]; }; \
  layout(binding = index) restrict readonly buffer name##Floats { vec4 name##_floats[]; };  \
  layout(binding = index) restrict readonly buffer name##Words { uint name##_words[]; };    \
  vec4 name##_quad(uint quad) {                                                          \
    if (is_half) return unpack_halves(name##_halves[quad]);                              \
    return name##_floats[quad];                                                          \
  }                                                                                      \
  float name##_element(uint element) {                                                   \
    if (is_half) return unpackHalf2x16(name##_words[element / 2] >> (element % 2 * 16)).x; \
    return uintBitsToFloat(name##_words[element]);                                       \
  }

READER(source, 1, kInputIsHalf)

// The channels that pad a channels-last tensor must hold zeros: products read them.
vec4 zero_from(vec4 value, uint first_element, uint count) {
  return mix(vec4(0), value, lessThan(first_element + uvec4(0, 1, 2, 3), uvec4(count)));
}

// max() may drop a NaN.
vec4 max_or_nan(vec4 a, vec4 b) { return mix(mix(a, b, greaterThan(b, a)), b, isnan(b)); }
#define MINUS_INFINITY uintBitsToFloat(0xFF800000u)

// Divides `value` in place and returns the remainder. `divisor` is d and (2^32 - 1) / d, whose
// estimate of the quotient is at most one short.
uint split_off(inout uint value, uvec2 divisor) {
  uint quotient, unused;
  umulExtended(value, divisor.y, quotient, unused);
  const uint remainder = value - quotient * divisor.x;
  const bool short_by_one = remainder >= divisor.x;
  value = quotient + uint(short_by_one);
  return short_by_one ? remainder - divisor.x : remainder;
}
