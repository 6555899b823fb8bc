#version 450
// Copies, casts, selects and dequantises.
#extension GL_GOOGLE_include_directive : require
#include "map.glsl"

// Rounds once: the bits that are cut off survive as one sticky bit.
float integer_to_real(uvec2 a) {
  const bool negative = is_negative(kTypeA, a);
  if (negative) a = wide_negate(a);
  const uint cut = a.y == 0 ? 0 : findMSB(a.y) + 1;
  const uvec2 kept = wide_shift_right(a, cut);
  const float magnitude =
      float(kept.x | uint(wide_shift_left(kept, cut) != a)) * uintBitsToFloat((127 + cut) << 23);
  return negative ? -magnitude : magnitude;
}

// Truncates. ONNX leaves open what a value out of range gives; it is the type's least here, as on
// x86, and narrower types wrap round from 32 bits.
uvec2 real_to_integer(uvec2 a) {
  const bool wide = BYTES(kOutputType) == 8 || kOutputType == 4;
  const uint top = kOutputType == 8 ? 64 : wide ? 63 : 31;
  const int exponent = int(bitfieldExtract(a.x, 23, 8)) - 127;
  if (exponent < 0) return uvec2(0);
  if (exponent >= top) return wide_shift_left(uvec2(1, 0), wide ? 63 : 31);
  const uvec2 magnitude = wide_shift_right(uvec2(0, a.x << 8 | 0x80000000u), 63 - exponent);
  return int(a.x) < 0 ? wide_negate(magnitude) : magnitude;
}

uvec2 compute(uint element) {
  const uvec3 places = locate(element);
  if (kFunction == kPlace) return uvec2(places.x, 0);
  const uvec2 a = load_a(places.x);
  if (kFunction == kSelect) return a.x != 0 ? load_b(places.y) : load_c(places.z);
  if (kFunction == kDequantize) {
    return from_real(float(int(a.x - load_c(places.z).x)) * REAL(load_b(places.y)));
  }
  if (IS(kTruth, kOutputType)) return from_bool(IS(kReal, kTypeA) ? a.x << 1 != 0 : a != uvec2(0));
  if (IS(kReal, kTypeA) == IS(kReal, kOutputType)) return a;
  return IS(kReal, kTypeA) ? real_to_integer(a) : from_real(integer_to_real(a));
}
#include "each_element.glsl"
