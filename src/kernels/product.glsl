// A workgroup's tile of a matrix product. Its teams form a kWaysM x kWaysN x kWaysK grid. Each
// keeps kFragsM x kFragsN fragments of sums, and takes kStepFrags fragments of K in every step.

layout(constant_id = 38) const uint kWaysM = 1;
layout(constant_id = 39) const uint kWaysN = 1;
layout(constant_id = 40) const uint kWaysK = 1;
layout(constant_id = 41) const uint kFragsM = 1;
layout(constant_id = 42) const uint kFragsN = 1;
layout(constant_id = 43) const uint kStepFrags = 1;
const uint kTileRows = kWaysM * kFragsM * kFragM;
const uint kTileQuads = kWaysN * kFragsN * kFragN / 4u;
const uint kFragsPerStep = kWaysK * kStepFrags;

#define WAY_N (TEAM % kWaysN)
#define WAY_M (TEAM / kWaysN % kWaysM)
#define WAY_K (kWaysK == 1 ? 0 : TEAM / (kWaysN * kWaysM))

// Packed weights: [n_frags][k_frags] fragments from `start`. The tile begins at `first_n_frag`.
struct WeightMatrix {
  uint start;
  uint n_frags;
  uint k_frags;
  uint first_n_frag;
};

Sums tile_sums[kFragsM][kFragsN];
Weights step_weights[kStepFrags][kFragsN];

// Past an edge the last fragment is read again; what comes of it is never used.
Weights load_weights(WeightMatrix matrix, uint n_frag, uint k_frag) {
  const uint n = min(matrix.first_n_frag + n_frag, matrix.n_frags - 1);
  const uint k = min(k_frag, matrix.k_frags - 1);
  return load_weights(matrix.start + (n * matrix.k_frags + k) * kWeightFragmentQuads);
}

void fetch_weights(WeightMatrix matrix, uint step, uint k) {
  [[unroll]] for (uint n = 0; n < kFragsN; ++n) {
    step_weights[k][n] =
        load_weights(matrix, WAY_N * kFragsN + n, step * kFragsPerStep + WAY_K * kStepFrags + k);
  }
}

void fetch_weights(WeightMatrix matrix, uint step) {
  [[unroll]] for (uint k = 0; k < kStepFrags; ++k) fetch_weights(matrix, step, k);
}

void clear_tile() {
  [[unroll]] for (uint m = 0; m < kFragsM; ++m) {
    [[unroll]] for (uint n = 0; n < kFragsN; ++n) tile_sums[m][n] = Sums(0.0);
  }
}

// Adds one step, whose weights have been fetched. With `fetch_next`, each is replaced by the next
// step's as soon as it has been used, which hides the load without more registers.
void accumulate(WeightMatrix matrix, uint step, uint place, uint stride, bool fetch_next) {
  [[unroll]] for (uint k = 0; k < kStepFrags; ++k) {
    const uint k_frag = WAY_K * kStepFrags + k;
    if (matrix.k_frags % kFragsPerStep == 0 || step * kFragsPerStep + k_frag < matrix.k_frags) {
      [[unroll]] for (uint m = 0; m < kFragsM; ++m) {
        const uint row = (m * kWaysM + WAY_M) * kFragM;
        const Activations a = load_activations(place + row * stride + k_frag * kFragK / 4, stride);
        [[unroll]] for (uint n = 0; n < kFragsN; ++n) {
          tile_sums[m][n] = multiply_add(a, step_weights[k][n], tile_sums[m][n]);
        }
      }
    }
    if (fetch_next) fetch_weights(matrix, step + 1, k);
  }
}

// Which thread holds which sum is the driver's secret, so sums leave through `scratch`, a band of
// rows at a time. That is also where the kWaysK parts of each are added, always in the same order.
const uint kBandRows = kWaysM * kFragM;
const uint kBandStride = (kTileQuads + 1u) * kQuadsPerSums;
const uint kBandTurns = CEIL_DIV(kBandRows * kTileQuads, kThreads);

// The kernel says where a quad of the tile goes, or false if nowhere; and then takes its value.
bool place_result(uint row, uint quad, out uint pixel, out uint output_quad);
void take_result(uint pixel, uint output_quad, vec4 result);

// Finishes the tile. `bias` is where the bias starts.
void drain_tile(uint bias) {
  [[unroll]] for (uint m = 0; m < kFragsM; ++m) {
    // Asked for before the barriers, so that the wait for memory overlaps them.
    bool placed[kBandTurns];
    uint pixels[kBandTurns], quads[kBandTurns];
    vec4 biases[kBandTurns], operands[kBandTurns];
    [[unroll]] for (uint turn = 0; turn < kBandTurns; ++turn) {
      const uint item = turn * kThreads + THREAD;
      placed[turn] = place_result(m * kBandRows + item / kTileQuads, item % kTileQuads,
                                  pixels[turn], quads[turn]) && item < kBandRows * kTileQuads;
      biases[turn] = weights_floats[bias + (placed[turn] ? quads[turn] : 0)];
      operands[turn] = placed[turn] ? load_operand(pixels[turn], quads[turn]) : vec4(0);
    }

    barrier();
    [[unroll]] for (uint n = 0; n < kFragsN; ++n) {
      store_sums(tile_sums[m][n],
                 (WAY_K * kBandRows + WAY_M * kFragM) * kBandStride +
                     (WAY_N * kFragsN + n) * kFragN / 4 * kQuadsPerSums,
                 kBandStride);
    }
    barrier();

    [[unroll]] for (uint turn = 0; turn < kBandTurns; ++turn) {
      if (!placed[turn]) continue;
      const uint item = turn * kThreads + THREAD;
      const uint place = item / kTileQuads * kBandStride + item % kTileQuads * kQuadsPerSums;
      vec4 sum = biases[turn];
      [[unroll]] for (uint way = 0; way < kWaysK; ++way) {
        sum += read_sums(place + way * kBandRows * kBandStride);
      }
      take_result(pixels[turn], quads[turn], finish(sum, operands[turn]));
    }
  }
}
