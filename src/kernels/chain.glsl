// Chains of elementwise steps, spelled in specialisation constants for the driver to fold.
// chain.h has the encoding.

// Drivers' tanh may be inf/inf for large arguments, and only good to 2^-11 elsewhere.
vec4 stable_tanh(vec4 x) {
  const vec4 square = x * x;
  const vec4 near_zero = x * (1.0 + square * (-1.0 / 3.0 + square * (2.0 / 15.0)));
  const vec4 far = sign(x) * (1.0 - 2.0 / (exp(2.0 * abs(x)) + 1.0));
  return mix(far, near_zero, lessThan(abs(x), vec4(0.1)));
}

vec4 sigmoid(vec4 x) { return 1.0 / (1.0 + exp(-x)); }

// Formula 7.1.26 of Abramowitz and Stegun, good to 1.5e-7, and the series where that is too coarse.
vec4 error_function(vec4 x) {
  const vec4 s = x * x, t = 1.0 / (1.0 + 0.3275911 * abs(x));
  const vec4 high_terms = 1.421413741 + t * (-1.453152027 + t * 1.061405429);
  const vec4 tail = t * (0.254829592 + t * (-0.284496736 + t * high_terms));
  const vec4 near_zero = 1.128379167 * x * (1.0 + s * (-1.0 / 3.0 + s * (0.1 - s / 42.0)));
  return mix(sign(x) * (1.0 - tail * exp(-s)), near_zero, lessThan(s, vec4(0.0625)));
}

// Selections, because clamp() may drop a NaN. See vulkan/spirv.h.
vec4 at_least(vec4 x, float low) { return mix(x, vec4(low), lessThan(x, vec4(low))); }
vec4 at_most(vec4 x, float high) { return mix(x, vec4(high), greaterThan(x, vec4(high))); }

vec4 apply_step(uint code, float a, float b, vec4 x, inout vec4 saved, vec4 first, vec4 second) {
  if ((code & 0x10000u) != 0) saved = x;
  const uint operand = (code >> 8) & 0xFFu;
  const vec4 y = operand == 0 ? vec4(a) : operand == 1 ? saved : operand == 2 ? first : second;
  switch (code & 0xFFu) {
    case 1: return x + y;
    case 2: return x - y;
    case 3: return y - x;
    case 4: return x * y;
    case 5: return x / y;
    case 6: return y / x;
    case 7: return at_least(x, a);
    case 8: return at_most(at_least(x, a), b);
    case 9: return mix(x, x * a, lessThan(x, vec4(0)));
    case 10: return at_most(at_least(x * a + b, 0.0), 1.0);
    case 11: return sigmoid(x);
    case 12: return stable_tanh(x);
    case 13: return exp(x);
    default: return error_function(x);
  }
}

#define STEP_CONSTANTS(name, id)                            \
  layout(constant_id = id) const uint name##_code = 0;      \
  layout(constant_id = id + 1) const float name##_a = 0.0;  \
  layout(constant_id = id + 2) const float name##_b = 0.0;
#define STEP(name) \
  if (name##_code != 0) x = apply_step(name##_code, name##_a, name##_b, x, saved, first, second);

// Declares name(x, first operand, second operand) over the 18 constants from `id`.
#define CHAIN(name, id)                                                               \
  STEP_CONSTANTS(name##0, id) STEP_CONSTANTS(name##1, id + 3)                         \
  STEP_CONSTANTS(name##2, id + 6) STEP_CONSTANTS(name##3, id + 9)                     \
  STEP_CONSTANTS(name##4, id + 12) STEP_CONSTANTS(name##5, id + 15)                   \
  vec4 name(vec4 x, vec4 first, vec4 second) {                                        \
    vec4 saved = x;                                                                   \
    STEP(name##0) STEP(name##1) STEP(name##2) STEP(name##3) STEP(name##4) STEP(name##5) \
    return x;                                                                         \
  }

#define READS_TENSOR(name)                                                                      \
  (((name##0_code | name##1_code | name##2_code | name##3_code | name##4_code | name##5_code) & \
    0x200u) != 0)

// Whether a chain is a single clamp, and then its bounds.
bool only_clamps(uint first, uint second) { return (first == 7 || first == 8) && second == 0; }
vec2 clamp_bounds(uint code, float a, float b) { return vec2(a, code == 8 ? b : -MINUS_INFINITY); }
#define ONLY_CLAMPS(name) only_clamps(name##0_code, name##1_code)
#define CLAMP_BOUNDS(name) clamp_bounds(name##0_code, name##0_a, name##0_b)
