#include "kernels/product.h"

#include <fmt/format.h>

#include "base/arithmetic.h"

namespace vulkite {
namespace {

enum class PatchKind : uint8_t { kWindowed, kPointwise, kPlanar };

PatchKind patch_kind(const ConvJob& job) {
  if (job.shape.planar_input) return PatchKind::kPlanar;
  const bool pointwise = job.shape.kernel.area() == 1 && job.shape.stride.area() == 1 &&
                         job.extent.input == job.extent.output;
  return pointwise ? PatchKind::kPointwise : PatchKind::kWindowed;
}

}  // namespace

Fragment Fragment::choose(const Abilities& abilities, ElementType type) {
  const bool half = type == ElementType::kFloat16;
  if (!half || !abilities.matrix) return {.half = half};
  return {.m = abilities.matrix->m,
          .n = abilities.matrix->n,
          .k = abilities.matrix->k,
          .lanes = abilities.subgroup_size,
          .half = true,
          .on_matrix_units = true,
          .lane_order = abilities.lane_order};
}

const Shader& Fragment::shader(const TieredShader& tiers) const {
  if (on_matrix_units) return tiers.matrix;
  return half ? tiers.fp16 : tiers.fp32;
}

int64_t Fragment::k_place(int64_t index) const {
  if (lane_order) return lane_order->by_k[index];
  return on_matrix_units ? index : index * n;
}

int64_t Fragment::n_place(int64_t index) const {
  if (lane_order) return lane_order->by_n[index];
  return on_matrix_units ? index * k : index;
}

double Fragment::sum_registers() const {
  return static_cast<double>(m * n) / static_cast<double>(lanes);
}

double Fragment::weight_registers() const {
  return on_matrix_units ? static_cast<double>(n * k) / static_cast<double>(2 * lanes) : 0;
}

void Fragment::count_products(Workload& work, int64_t m_frags, int64_t n_frags, int64_t k_frags,
                              int64_t m_ways, int64_t times) const {
  const double teams = work.threads / static_cast<double>(lanes);
  const auto a_loads = static_cast<double>(m_frags * k_frags);
  const auto b_loads = static_cast<double>(n_frags * k_frags);
  const auto products = static_cast<double>(m_frags * n_frags * k_frags);
  const auto element = static_cast<double>(quad_bytes()) / 4;
  const double a_bytes = a_loads * static_cast<double>(m * k) * element;
  const double b_bytes = b_loads * static_cast<double>(n * k) * element;
  const double unpacking = half ? 5 : 1;
  const double instructions = on_matrix_units
                                  ? a_loads + 4 * b_loads + 2 * products
                                  : unpacking * (2 * a_loads + 4 * b_loads) + 32 * products;
  const auto repeats = static_cast<double>(times);
  work.code += instructions;
  work.instructions += repeats * instructions;
  // A load that many lanes share still fills a register in each.
  work.near_bytes +=
      repeats * teams * (on_matrix_units ? a_bytes + b_bytes : 2 * a_bytes + 4 * b_bytes);
  work.far_bytes += repeats * teams * b_bytes / static_cast<double>(m_ways);
  if (on_matrix_units) {
    work.matrix_products += repeats * teams * products * static_cast<double>(m * n * k) / 4096;
  } else {
    work.memory_waits += repeats * b_loads / 4;
  }
}

int64_t ProductTile::drain_quads(const Fragment& fragment) const {
  return ways_k * ways_m * fragment.m * (columns(fragment) / 4 + 1) * 16 / fragment.quad_bytes();
}

double ProductTile::sum_registers(const Fragment& fragment) const {
  return static_cast<double>(frags_m * frags_n) * fragment.sum_registers();
}

double ProductTile::weight_registers(const Fragment& fragment) const {
  return static_cast<double>(step_frags * frags_n) * fragment.weight_registers();
}

void ProductTile::count_work(Workload& work, const Fragment& fragment, int64_t steps,
                             const Chain& epilogue) const {
  fragment.count_products(work, frags_m, frags_n, step_frags, ways_m, steps);
  const int64_t turns =
      ceil_div(ways_m * fragment.m * columns(fragment) / 4, teams() * fragment.lanes);
  const double rounding = fragment.half && !fragment.on_matrix_units ? 24 : 2;
  const double instructions =
      static_cast<double>(frags_m * (4 * frags_n + turns * (20 + 5 * ways_k))) +
      static_cast<double>(frags_m * turns) * (rounding + 4 * count_instructions(epilogue));
  const auto results = static_cast<double>(rows(fragment) * columns(fragment));
  work.code += instructions;
  work.instructions += instructions;
  work.near_bytes += results * static_cast<double>(8 * ways_k + 4);
  work.far_bytes += results * static_cast<double>(fragment.quad_bytes()) / 4;
  work.barriers += 2 * static_cast<double>(frags_m);
  work.memory_waits += 0.5 * static_cast<double>(frags_m);
}

std::string ProductTile::describe(const Fragment& fragment) const {
  return fmt::format("ways {}x{}x{}, fragments {}x{}x{}{}", ways_m, ways_n, ways_k, frags_m,
                     frags_n, step_frags, fragment.lane_order ? " by lane" : "");
}

double count_patch_instructions(const ConvJob& job) {
  const PatchKind kind = patch_kind(job);
  if (kind == PatchKind::kPlanar) return 90;
  return kind == PatchKind::kPointwise ? 8 : 20;
}

void set_fragment(Dispatch& dispatch, const Fragment& fragment, int64_t scratch_quads) {
  dispatch.set_constants(32, {fragment.lanes, fragment.m, fragment.n, fragment.k, scratch_quads,
                              fragment.lane_order.has_value()});
}

void set_product(Dispatch& dispatch, const ConvJob& patches, const Fragment& fragment,
                 const ProductTile& tile, int64_t scratch_quads) {
  dispatch.set_constants(31, {static_cast<uint32_t>(patch_kind(patches))});
  set_fragment(dispatch, fragment, scratch_quads);
  dispatch.set_constants(
      38, {tile.ways_m, tile.ways_n, tile.ways_k, tile.frags_m, tile.frags_n, tile.step_frags});
}

}  // namespace vulkite
