#version 450
// Functions of one or two floats, and quantising.
#extension GL_GOOGLE_include_directive : require
#include "map.glsl"
#include "../chain.glsl"
#include "real_math.glsl"

float modulo(float x, float y) {
  const float rest = exact_remainder(x, y);
  if (kFunction == kRemainder) return rest;
  if (rest == 0) return with_sign(0, has_sign(y));
  return has_sign(rest) != has_sign(y) ? rest + y : rest;
}

float trigonometric(float x) {
  const vec2 pair = sine_and_cosine(x);
  return kFunction == kSin ? pair.x : kFunction == kCos ? pair.y : pair.x / pair.y;
}

float arc(float x) {
  const float size = abs(x);
  if (size > 1) return NOT_A_NUMBER;
  const float other = square_root((1 - size) * (1 + size));
  if (kFunction == kAsin) return with_sign(angle_of(size, other), has_sign(x));
  const float angle = angle_of(other, size);
  return x < 0 ? kPi - angle : angle;
}

float area_hyperbolic(float x) {
  const float size = abs(x), excess = x - 1;
  if (kFunction == kAcosh && x < 1) return NOT_A_NUMBER;
  if (size > 1e9) return with_sign(logarithm(size, size) + kLn2, has_sign(x));
  if (kFunction == kAcosh) return log1p(excess + square_root(excess * (x + 1)));
  return with_sign(log1p(size + x * x / (1 + sqrt(1 + x * x))), has_sign(x));
}

float evaluate(float x, float y) {
  if (kFunction == kPower) return power(x, y);
  if (isnan(x)) return x;
  switch (kFunction) {
    case kSubtract: return x - y;
    case kDivide: return exact_divide(x, y);
    case kRemainder: case kModulo: return modulo(x, y);
    case kAbs: return abs(x);
    case kSign: return sign(x);
    case kFloor: return floor(x);
    case kCeil: return ceil(x);
    case kRound: return roundEven(x);
    case kSqrt: return square_root(x);
    case kExp: return exp(x);
    case kExpm1: return expm1(x);
    case kLog: return logarithm(x, x - 1);
    case kSin: case kCos: case kTan: return trigonometric(x);
    case kAsin: case kAcos: return arc(x);
    case kAtan: return with_sign(angle_of(min(abs(x), 1e30), 1), has_sign(x));
    case kSinh: return abs(x) < 1 ? (expm1(x) - expm1(-x)) / 2 : half_exp(x) - half_exp(-x);
    case kCosh: return half_exp(x) + half_exp(-x);
    case kTanh: return stable_tanh(vec4(x)).x;
    case kAsinh: case kAcosh: return area_hyperbolic(x);
    case kAtanh: return (log1p(x) - log1p(-x)) / 2;
    case kErf: return error_function(vec4(x)).x;
    case kSigmoid: return sigmoid(vec4(x)).x;
    case kLeak: return x < 0 ? x * y : x;
    case kElu: return x < 0 ? expm1(x) * y : x;
  }
  const float softplus = max(x, 0) + log1p(exp(-abs(x)));
  return kFunction == kMish ? x * stable_tanh(vec4(softplus)).x : softplus;
}

uvec2 quantize(float steps, int zero_point) {
  const int count = 1 << (BYTES(kOutputType) * 8);
  const int least = IS(kSigned, kOutputType) ? -count / 2 : 0;
  if (isnan(steps)) return from_int(least);  // as on the CPU provider
  return from_int(int(clamp(roundEven(steps) + zero_point, least, least + count - 1)));
}

uvec2 compute(uint element) {
  const uvec3 places = locate(element);
  const uvec2 a = load_a(places.x);
  const uvec2 b = kOperands > 1 ? load_b(places.y) : uvec2(0);
  const bool ordered = !is_nan(kTypeA, a) && !is_nan(kTypeA, b);
  switch (kFunction) {
    case kAdd: case kMultiply: case kMax: case kMin: return combine(kTypeA, a, b);
    case kQuantize: return quantize(exact_divide(REAL(a), REAL(b)), int(load_c(places.z).x));
    case kEqual: return from_bool(ordered && REAL(a) == REAL(b));
    case kLess: return from_bool(ordered && REAL(a) < REAL(b));
    case kLessOrEqual: return from_bool(ordered && REAL(a) <= REAL(b));
    default: return from_real(evaluate(REAL(a), REAL(b)));
  }
}
#include "each_element.glsl"
