#version 450
// Functions of one or two integers, in 64 bits. The store cuts the result to its type.
#extension GL_GOOGLE_include_directive : require
#include "map.glsl"

const uvec2 kZero = uvec2(0), kOne = uvec2(1, 0), kMinusOne = uvec2(~0u);

uvec2 magnitude(uint type, uvec2 a) { return is_negative(type, a) ? wide_negate(a) : a; }

// The quotient and the remainder, unsigned. The caller reports a divisor of zero.
uvec4 long_divide(uvec2 a, uvec2 b) {
  if (b == kZero) return uvec4(0);
  if ((a.y | b.y) == 0) return uvec4(a.x / b.x, 0, a.x % b.x, 0);
  uvec2 rest = kZero;
  [[dont_unroll]] for (uint turn = 0; turn < 64; ++turn) {
    rest = wide_shift_left(rest, 1) | uvec2(a.y >> 31, 0);
    a = wide_shift_left(a, 1);
    if (!less(8, rest, b)) {
      rest = wide_add(rest, wide_negate(b));
      a.x |= 1;
    }
  }
  return uvec4(a, rest);
}

uvec2 divide(uvec2 a, uvec2 b) {
  const uvec4 result = long_divide(magnitude(kTypeA, a), magnitude(kTypeB, b));
  const bool opposed = is_negative(kTypeA, a) != is_negative(kTypeB, b);
  if (kFunction == kDivide) return opposed ? wide_negate(result.xy) : result.xy;
  const uvec2 rest = is_negative(kTypeA, a) ? wide_negate(result.zw) : result.zw;
  return kFunction == kModulo && opposed && rest != kZero ? wide_add(rest, b) : rest;
}

uvec2 power(uvec2 a, uvec2 b) {
  if (is_negative(kTypeB, b) && magnitude(kTypeA, a) != kOne) return kZero;
  uvec2 result = kOne;
  for (; b != kZero; b = wide_shift_right(b, 1), a = wide_multiply(a, a)) {
    if ((b.x & 1) != 0) result = wide_multiply(result, a);
  }
  return result;
}

uvec2 shift(uvec2 a, uvec2 b) {
  const uvec2 fill = kFunction == kShiftRight && is_negative(kTypeA, a) ? kMinusOne : kZero;
  if (b.y != 0 || b.x >= 64) return fill;
  return kFunction == kShiftLeft ? wide_shift_left(a, b.x) : wide_shift_right(a ^ fill, b.x) ^ fill;
}

uvec2 compute(uint element) {
  const uvec3 places = locate(element);
  const uvec2 a = load_a(places.x);
  const uvec2 b = kOperands > 1 ? load_b(places.y) : kZero;
  switch (kFunction) {
    case kSubtract: return wide_add(a, wide_negate(b));
    case kDivide: case kRemainder: case kModulo: return divide(a, b);
    case kPower: return power(a, b);
    case kAbs: return magnitude(kTypeA, a);
    case kSign: return is_negative(kTypeA, a) ? kMinusOne : from_bool(a != kZero);
    case kEqual: return from_bool(a == b);
    case kLess: return from_bool(less(kTypeA, a, b));
    case kLessOrEqual: return from_bool(!less(kTypeA, b, a));
    case kAnd: return a & b;
    case kOr: return a | b;
    case kXor: return a ^ b;
    case kShiftLeft: case kShiftRight: return shift(a, b);
    default: return combine(kTypeA, a, b);
  }
}
#include "each_element.glsl"
