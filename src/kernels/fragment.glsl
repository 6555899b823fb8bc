// Fragments: the kFragM x kFragN x kFragK products that a team of kLanes threads makes together.
// On matrix units a team is a subgroup. Elsewhere it is any 32 threads, a fragment is 16x16x4, and
// each thread keeps two rows of four sums. Kernels above this file cannot tell which.
//
// Activations come from `scratch`, row-major; weights come straight from their buffer, a packed
// fragment at a time. Places and strides count quads.

layout(constant_id = 32) const uint kLanes = 32;
layout(constant_id = 33) const uint kFragM = 16;
layout(constant_id = 34) const uint kFragN = 16;
layout(constant_id = 35) const uint kFragK = 4;
layout(constant_id = 36) const uint kScratchQuads = 1;
layout(constant_id = 37) const bool kLaneOrder = false;  // see lane_order.h
const uint kTeams = kThreads / kLanes;
const uint kWeightFragmentQuads = kFragN * kFragK / 4u;

#ifdef HALF
#define Quad uvec2
#define Octet uvec4
#define pack_quad pack_halves
#define unpack_quad unpack_halves
#define weights_packed weights_halves
const uint kQuadsPerSums = 2;  // four fp32 sums fill two quads of halves
const uint kRowPadding = 2;    // 16 bytes more a row spread the rows over the banks
#else
#define Quad vec4
#define Octet mat2x4
#define pack_quad vec4
#define unpack_quad vec4
#define weights_packed weights_floats
const uint kQuadsPerSums = 1;
const uint kRowPadding = 1;
#endif

shared Quad scratch[kScratchQuads];

void store_octet(uint place, Octet octet) {
#ifdef HALF
  scratch[place] = octet.xy;
  scratch[place + 1] = octet.zw;
#else
  scratch[place] = octet[0];
  scratch[place + 1] = octet[1];
#endif
}

vec4 read_sums(uint place) {
#ifdef HALF
  return uintBitsToFloat(uvec4(scratch[place], scratch[place + 1]));
#else
  return scratch[place];
#endif
}

void write_sums(uint place, vec4 sums) {
#ifdef HALF
  scratch[place] = floatBitsToUint(sums.xy);
  scratch[place + 1] = floatBitsToUint(sums.zw);
#else
  scratch[place] = sums;
#endif
}

#ifdef MATRIX_UNITS

#define TEAM gl_SubgroupID
#define Activations coopmat<float16_t, gl_ScopeSubgroup, kFragM, kFragK, gl_MatrixUseA>
#define Weights coopmat<float16_t, gl_ScopeSubgroup, kFragK, kFragN, gl_MatrixUseB>
#define Sums coopmat<float, gl_ScopeSubgroup, kFragM, kFragN, gl_MatrixUseAccumulator>
#define Results coopmat<float16_t, gl_ScopeSubgroup, kFragM, kFragN, gl_MatrixUseAccumulator>
#define RowScales Results
const int kRowMajor = gl_CooperativeMatrixLayoutRowMajor;
const int kColumnMajor = gl_CooperativeMatrixLayoutColumnMajor;

Activations load_activations(uint place, uint stride) {
  Activations fragment;
  coopMatLoad(fragment, scratch, place, stride, kRowMajor);
  return fragment;
}

layout(binding = 2) restrict readonly buffer WeightOctets { uvec4 weights_octets[]; };

Weights load_weights(uint place) {
  Weights fragment;
  if (!kLaneOrder) {
    coopMatLoad(fragment, weights_halves, place, kFragK / 4, kColumnMajor);
    return fragment;
  }
  const uvec4 words = weights_octets[place / 2 + gl_SubgroupInvocationID];
  [[unroll]] for (int element = 0; element < fragment.length(); ++element) {
    fragment[element] = unpackFloat2x16(words[element / 2 % 4])[element % 2];
  }
  return fragment;
}

Sums load_bias(uint place) {
  Sums fragment;
  coopMatLoad(fragment, weights_floats, place, 0, kRowMajor);
  return fragment;
}

RowScales load_row_scales(uint place) {
  RowScales fragment;
  coopMatLoad(fragment, scratch, place, 0, kColumnMajor);
  return fragment;
}

Sums multiply_add(Activations a, Weights b, Sums c) { return coopMatMulAdd(a, b, c); }

// These two take the second operand from `scratch`, where each line is a row or a column of it.
Sums multiply_add_rows(Activations a, uint place, uint stride, Sums c) {
  Weights b;
  coopMatLoad(b, scratch, place, stride, kRowMajor);
  return coopMatMulAdd(a, b, c);
}

Sums multiply_add_columns(Activations a, uint place, uint stride, Sums c) {
  Weights b;
  coopMatLoad(b, scratch, place, stride, kColumnMajor);
  return coopMatMulAdd(a, b, c);
}

void store_sums(Sums sums, uint place, uint stride) {
  coopMatStore(sums, scratch, place, stride, kRowMajor);
}

// Rounding keeps order, so a chain that only clamps may follow it, and take two halves at a time.
f16vec2 clamp_halves(f16vec2 x, vec2 bounds) {
  const f16vec2 low = f16vec2(bounds.xx), high = f16vec2(bounds.yy);
  x = mix(x, low, lessThan(x, low));
  return mix(x, high, greaterThan(x, high));
}

Quad clamp_quad(vec4 x, vec2 bounds) {
  return Quad(packFloat2x16(clamp_halves(f16vec2(x.xy), bounds)),
              packFloat2x16(clamp_halves(f16vec2(x.zw), bounds)));
}

Results clamp_sums(Sums sums, vec2 bounds) {
  Results results = Results(sums);
  [[unroll]] for (int element = 0; element < results.length(); element += 2) {
    const f16vec2 pair = clamp_halves(f16vec2(results[element], results[element + 1]), bounds);
    results[element] = pair.x;
    results[element + 1] = pair.y;
  }
  return results;
}

void store_scaled(Results results, RowScales scales, uint place, uint stride) {
  coopMatStore(results * scales, scratch, place, stride, kRowMajor);
}

#define FINISH_QUAD(chain, sums)                              \
  (ONLY_CLAMPS(chain) ? clamp_quad(sums, CLAMP_BOUNDS(chain)) \
                      : pack_quad(chain(sums, vec4(0), vec4(0))))

#define STORE_SCALED(chain, sums, scales, place, stride)                        \
  if (ONLY_CLAMPS(chain)) {                                                     \
    store_scaled(clamp_sums(sums, CLAMP_BOUNDS(chain)), scales, place, stride); \
  } else {                                                                      \
    [[unroll]] for (int element = 0; element < sums.length(); ++element) {      \
      sums[element] = chain(vec4(sums[element]), vec4(0), vec4(0)).x;           \
    }                                                                           \
    store_scaled(Results(sums), scales, place, stride);                         \
  }

#else

#define TEAM (THREAD / kLanes)
#define Activations mat2x4
#define Weights uint  // only a place: sixteen values a thread are too many to hold in advance
#define Sums mat2x4
#define RowScales vec2
#define LANE_ROW (THREAD % kLanes / 4)
#define LANE_QUAD (THREAD % 4)

Activations load_activations(uint place, uint stride) {
  place += LANE_ROW * stride;
  return Activations(unpack_quad(scratch[place]), unpack_quad(scratch[place + 8 * stride]));
}

Weights load_weights(uint place) { return place + LANE_QUAD; }

Sums load_bias(uint place) {
  const vec4 bias = weights_floats[place + LANE_QUAD];
  return Sums(bias, bias);
}

RowScales load_row_scales(uint place) {
  place += LANE_ROW / 4;
  return vec2(unpack_quad(scratch[place])[LANE_ROW % 4],
              unpack_quad(scratch[place + 2])[LANE_ROW % 4]);
}

Sums multiply_add(Activations a, Weights b, Sums c) {
  [[unroll]] for (uint k = 0; k < 4; ++k) {
    const vec4 weights = unpack_quad(weights_packed[b + k * 4]);
    c[0] += a[0][k] * weights;
    c[1] += a[1][k] * weights;
  }
  return c;
}

mat4 load_lines(uint place, uint stride) {
  return mat4(unpack_quad(scratch[place]), unpack_quad(scratch[place + stride]),
              unpack_quad(scratch[place + 2 * stride]), unpack_quad(scratch[place + 3 * stride]));
}

Sums multiply_add_rows(Activations a, uint place, uint stride, Sums c) {
  return c + load_lines(place + LANE_QUAD, stride) * a;
}

Sums multiply_add_columns(Activations a, uint place, uint stride, Sums c) {
  return c + transpose(load_lines(place + LANE_QUAD * 4 * stride, stride)) * a;
}

void store_sums(Sums sums, uint place, uint stride) {
  place += LANE_ROW * stride + LANE_QUAD * kQuadsPerSums;
  write_sums(place, sums[0]);
  write_sums(place + 8 * stride, sums[1]);
}

void store_scaled(Sums sums, RowScales scales, uint place, uint stride) {
  place += LANE_ROW * stride + LANE_QUAD;
  scratch[place] = pack_quad(sums[0] * scales.x);
  scratch[place + 8 * stride] = pack_quad(sums[1] * scales.y);
}

#define FINISH_QUAD(chain, sums) pack_quad(chain(sums, vec4(0), vec4(0)))

#define STORE_SCALED(chain, sums, scales, place, stride)                                  \
  store_scaled(Sums(chain(sums[0], vec4(0), vec4(0)), chain(sums[1], vec4(0), vec4(0))), \
               scales, place, stride);

#endif
