// The functions that also serve to fold many elements into one, and the order of elements.

const uint
#include "functions.inc"
;
layout(constant_id = 8) const uint kFunction = 0;

bool is_negative(uint type, uvec2 a) { return IS(kSigned, type) && int(a.y) < 0; }
bool is_nan(uint type, uvec2 a) { return IS(kReal, type) && (a.x & 0x7FFFFFFFu) > 0x7F800000u; }

uvec2 wide_add(uvec2 a, uvec2 b) { return a + b + uvec2(0, a.x + b.x < a.x); }
uvec2 wide_negate(uvec2 a) { return wide_add(~a, uvec2(1, 0)); }

uvec2 wide_multiply(uvec2 a, uvec2 b) {
  uvec2 product;
  umulExtended(a.x, b.x, product.y, product.x);
  return product + uvec2(0, a.x * b.y + a.y * b.x);
}

// By fewer than 64 places.
uvec2 wide_shift_left(uvec2 a, uint count) {
  if (count >= 32) return uvec2(0, a.x << (count - 32));
  return uvec2(a.x << count, a.y << count | a.x >> 1 >> (31 - count));
}
uvec2 wide_shift_right(uvec2 a, uint count) {
  if (count >= 32) return uvec2(a.y >> (count - 32), 0);
  return uvec2(a.x >> count | a.y << 1 << (31 - count), a.y >> count);
}

bool less(uint type, uvec2 a, uvec2 b) {
  if (IS(kReal, type)) return REAL(a) < REAL(b);
  if (a.y == b.y) return a.x < b.x;
  return IS(kSigned, type) ? int(a.y) < int(b.y) : a.y < b.y;
}

// Whether b is strictly the better maximum, or minimum. A NaN is the best of both.
bool beats(uint type, uvec2 b, uvec2 a) {
  if (is_nan(type, a) || is_nan(type, b)) return !is_nan(type, a);
  return kFunction == kMax ? less(type, a, b) : less(type, b, a);
}

uvec2 combine(uint type, uvec2 a, uvec2 b) {
  switch (kFunction) {
    case kAdd: return IS(kReal, type) ? from_real(REAL(a) + REAL(b)) : wide_add(a, b);
    case kMultiply: return IS(kReal, type) ? from_real(REAL(a) * REAL(b)) : wide_multiply(a, b);
    case kReplace: return b;
    default: return beats(type, b, a) ? b : a;
  }
}
