// C's functions of floats. GLSL's own are undefined outside narrow domains, and Vulkan lets the
// trigonometric ones be wrong in the fourth digit.

#define INFINITY uintBitsToFloat(0x7F800000u)
#define NOT_A_NUMBER uintBitsToFloat(0x7FC00000u)
const float kPi = 3.14159265358979, kLn2 = 0.693147180559945;

bool has_sign(float x) { return floatBitsToInt(x) < 0; }
float with_sign(float magnitude, bool negative) {
  return uintBitsToFloat(floatBitsToUint(magnitude) & 0x7FFFFFFFu | uint(negative) << 31);
}

// A finite x is +-significand_of(x) * 2^(max(exponent_of(x), 1) - 150).
int exponent_of(float x) { return int(bitfieldExtract(floatBitsToUint(x), 23, 8)); }
uint significand_of(float x) {
  return floatBitsToUint(x) & 0x7FFFFFu | uint(exponent_of(x) > 0) << 23;
}
bool is_normal(int exponent) { return exponent > 0 && exponent < 255; }

// Correctly rounded, which `/` need not be: quantising rounds the quotient again.
float exact_divide(float a, float b) {
  const uint top = significand_of(a), bottom = significand_of(b);
  const int shift = top < bottom ? 24 : 23;
  const int exponent = exponent_of(a) - exponent_of(b) + 150 - shift;
  if (!is_normal(exponent_of(a)) || !is_normal(exponent_of(b)) || !is_normal(exponent)) {
    return a / b;
  }
  // The estimate is short by so little that the remainder fits a word.
  uint quotient = uint(float(top) / float(bottom) * float(1 << shift)) - 8;
  const uint rest = (top << shift) - quotient * bottom;
  quotient += (2 * rest + bottom) / (2 * bottom);
  const uint bits = (uint(exponent - 1) << 23) + quotient;
  return with_sign(uintBitsToFloat(bits), has_sign(a) != has_sign(b));
}

float exact_remainder(float a, float b) {
  if (isnan(b) || isinf(a) || b == 0) return NOT_A_NUMBER;
  if (abs(a) < abs(b)) return a;
  const int exponent = max(exponent_of(b), 1);
  uint rest = significand_of(a) % significand_of(b);
  for (int left = exponent_of(a) - exponent; left > 0; left -= 8) {
    rest = (rest << min(left, 8)) % significand_of(b);
  }
  precise const float scaled = float(rest) / 8388608.0 * intBitsToFloat(exponent << 23);
  return with_sign(scaled, has_sign(a));
}

float square_root(float x) { return x < 0 ? NOT_A_NUMBER : x == 0 || isinf(x) ? x : sqrt(x); }

// log(x), where the caller has x - 1 without cancellation.
float logarithm(float x, float excess) {
  if (x <= 0) return x == 0 ? -INFINITY : NOT_A_NUMBER;
  if (isinf(x)) return x;
  if (abs(excess) > 0.25) return log(x);
  const float s = excess / (2 + excess), t = s * s;
  return 2 * s * (1 + t * (1.0 / 3 + t * (1.0 / 5 + t / 7)));
}
float log1p(float x) { return logarithm(1 + x, x); }

float expm1(float x) {
  if (abs(x) > 0.25) return exp(x) - 1;
  return x * (1 + x / 2 * (1 + x / 3 * (1 + x / 4 * (1 + x / 5 * (1 + x / 6 * (1 + x / 7))))));
}

float power(float x, float y) {
  if (y == 0 || x == 1) return 1;
  const bool whole = y == trunc(y);
  if (isnan(x) || isnan(y) || (x < 0 && !whole && !isinf(x))) return NOT_A_NUMBER;
  float base = abs(x), result = 1;
  if (base == 0 || isinf(base) || isinf(y)) {
    if (base != 1) result = (base > 1) == (y > 0) ? INFINITY : 0;
  } else if (whole && abs(y) <= 64) {  // so that small powers of small integers are exact
    if (y < 0) base = 1 / base;
    for (uint count = uint(abs(y)); count != 0; count /= 2, base *= base) {
      if (count % 2 != 0) result *= base;
    }
  } else {
    result = y == 0.5 ? sqrt(base) : exp(y * logarithm(base, base - 1));
  }
  return with_sign(result, has_sign(x) && whole && y / 2 != trunc(y / 2));
}

// The sine and cosine of any finite x. Its fraction of a turn comes from an integer product with
// the 64 bits of 1 / (2 pi) that matter at its exponent.
vec2 sine_and_cosine(float x) {
  const uint kTurnBits[] = {0, 0x28BE60DBu, 0x9391054Au, 0x7F09D5F4u, 0x7D4D3770u, 0x36D8A566u,
                            0x4F10E410u};
  if (isinf(x)) return vec2(NOT_A_NUMBER);
  float r = abs(x);
  uint quadrant = 0;
  if (r > kPi / 4) {
    const uint word = (exponent_of(x) - 118) / 32, bit = (exponent_of(x) - 118) % 32;
    const uvec2 window =
        uvec2(wide_shift_left(uvec2(kTurnBits[word + 2], kTurnBits[word + 1]), bit).y,
              wide_shift_left(uvec2(kTurnBits[word + 1], kTurnBits[word]), bit).y);
    const uvec2 turn = wide_multiply(window, uvec2(significand_of(x), 0));
    quadrant = (turn.y + (1u << 29)) >> 30;
    r = float(int(turn.y - (quadrant << 30))) + float(turn.x) / 4294967296.0;
    r *= kPi / 2147483648.0;
  }
  const float t = r * r;
  vec2 pair = vec2(r * (1 - t / 6 * (1 - t / 20 * (1 - t / 42 * (1 - t / 72)))),
                   1 - t / 2 * (1 - t / 12 * (1 - t / 30 * (1 - t / 56))));
  if (quadrant % 2 != 0) pair = vec2(pair.y, -pair.x);
  if (quadrant >= 2) pair = -pair;
  return vec2(has_sign(x) ? -pair.x : pair.x, pair.y);
}

// atan2 in the first quadrant. Halving the angle twice makes the series short.
float angle_of(float y, float x) {
  float t = min(x, y) / max(x, y);
  t /= 1 + sqrt(1 + t * t);
  t /= 1 + sqrt(1 + t * t);
  const float u = t * t;
  const float angle = 4 * t * (1 - u * (1.0 / 3 - u * (1.0 / 5 - u * (1.0 / 7 - u / 9))));
  return y > x ? kPi / 2 - angle : angle;
}

// exp(x) / 2, which is finite a little further than exp(x).
float half_exp(float x) { return exp(x - kLn2); }
