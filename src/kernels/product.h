#pragma once
// The host's side of fragment.glsl, patch.glsl and product.glsl.

#include <string>

#include "kernels/conv.h"

namespace vulkite {

// One kernel, as built for each tier.
struct TieredShader {
  Shader fp32;
  Shader fp16;
  Shader matrix;
};

struct Fragment {
  int64_t m = 16;
  int64_t n = 16;
  int64_t k = 4;
  int64_t lanes = 32;
  bool half = false;
  bool on_matrix_units = false;
  std::optional<LaneOrder> lane_order;

  static Fragment choose(const Abilities& abilities, ElementType type);

  const Shader& shader(const TieredShader& tiers) const;
  int64_t quad_bytes() const { return half ? 8 : 16; }
  // The quads of scratch that a row of `elements` activations takes.
  int64_t row_stride(int64_t elements) const { return elements / 4 + (half ? 2 : 1); }

  // A packed fragment has the weight (k, n) at the sum of these.
  int64_t k_place(int64_t index) const;
  int64_t n_place(int64_t index) const;

  // What one thread needs to hold a fragment of each kind.
  double sum_registers() const;
  double weight_registers() const;

  // Adds the work of every team multiplying m_frags x n_frags x k_frags fragments, `times` over.
  // Teams that differ only in their rows, `m_ways` of them, read the same weights.
  void count_products(Workload& work, int64_t m_frags, int64_t n_frags, int64_t k_frags,
                      int64_t m_ways, int64_t times) const;
};

// The constants of product.glsl.
struct ProductTile {
  int64_t ways_m = 1;
  int64_t ways_n = 1;
  int64_t ways_k = 1;
  int64_t frags_m = 1;
  int64_t frags_n = 1;
  int64_t step_frags = 1;

  int64_t teams() const { return ways_m * ways_n * ways_k; }
  int64_t rows(const Fragment& fragment) const { return ways_m * frags_m * fragment.m; }
  int64_t columns(const Fragment& fragment) const { return ways_n * frags_n * fragment.n; }
  int64_t step_elements(const Fragment& fragment) const { return ways_k * step_frags * fragment.k; }

  // The scratch that drain_tile() needs.
  int64_t drain_quads(const Fragment& fragment) const;

  double sum_registers(const Fragment& fragment) const;
  double weight_registers(const Fragment& fragment) const;

  // Adds the work of `steps` calls of accumulate() and of drain_tile().
  void count_work(Workload& work, const Fragment& fragment, int64_t steps,
                  const Chain& epilogue) const;

  std::string describe(const Fragment& fragment) const;
};

// Roughly, for one call of load_patch() and its store.
double count_patch_instructions(const ConvJob& job);

// Sets the constants of fragment.glsl.
void set_fragment(Dispatch& dispatch, const Fragment& fragment, int64_t scratch_quads);

// Sets the constants of all three files. `patches` is the convolution that reads the input.
void set_product(Dispatch& dispatch, const ConvJob& patches, const Fragment& fragment,
                 const ProductTile& tile, int64_t scratch_quads);

}  // namespace vulkite
