#include "kernels/conv_matrix.h"

#include <set>

#include "base/arithmetic.h"

namespace vulkite {
namespace {

constexpr uint32_t kConvMatrixFp32[] = {
#include "conv_matrix_fp32.spv.inc"
};
constexpr uint32_t kConvMatrixFp16[] = {
#include "conv_matrix_fp16.spv.inc"
};
constexpr uint32_t kConvMatrixMatrix[] = {
#include "conv_matrix_matrix.spv.inc"
};
constexpr std::string_view kConvMatrixName = "conv_matrix";
constexpr TieredShader kConvMatrixShaders{{kConvMatrixName, kConvMatrixFp32},
                                          {kConvMatrixName, kConvMatrixFp16},
                                          {kConvMatrixName, kConvMatrixMatrix, true}};

constexpr int64_t kMaxTeams = 16;
constexpr int64_t kMaxStepFrags = 8;
constexpr int64_t kMaxLoadsPerThread = 8;

double count_workgroups(const ConvShape& shape, const WindowExtent& extent,
                        const Fragment& fragment, const ProductTile& tile, bool averaged) {
  const int64_t row_tiles =
      averaged ? extent.images : ceil_div(extent.output_pixels(), tile.rows(fragment));
  return static_cast<double>(row_tiles * shape.groups *
                             ceil_div(round_up(shape.group_outputs(), 8), tile.columns(fragment)));
}

int64_t scratch_quads(const Fragment& fragment, const ProductTile& tile) {
  const int64_t mean_quads = tile.teams() * fragment.lanes * 16 / fragment.quad_bytes();
  return std::max({tile.rows(fragment) * fragment.row_stride(tile.step_elements(fragment)),
                   tile.drain_quads(fragment), mean_quads});
}

int64_t loads_per_thread(const Fragment& fragment, const ProductTile& tile) {
  return ceil_div(tile.rows(fragment) * tile.step_elements(fragment) / 8,
                  tile.teams() * fragment.lanes);
}

Workload count_work(const ConvJob& job, const Fragment& fragment, const ProductTile& tile,
                    bool averaged) {
  const int64_t steps = ceil_div(job.shape.patch_elements(), tile.step_elements(fragment));
  const auto loads = static_cast<double>(loads_per_thread(fragment, tile));
  const auto quad_bytes = static_cast<double>(fragment.quad_bytes());
  const double load_instructions = loads * count_patch_instructions(job);
  const double patch_bytes = static_cast<double>(job.shape.patch_elements()) * quad_bytes / 4;
  const auto rows = static_cast<double>(tile.rows(fragment));
  Workload work{
      .workgroups = count_workgroups(job.shape, job.nominal, fragment, tile, averaged),
      .bytes = job.input_bytes() + (averaged ? 0 : job.output_bytes()) +
               static_cast<double>(job.weights.size_bytes),
      .threads = static_cast<double>(tile.teams() * fragment.lanes),
      .shared_bytes = static_cast<double>(scratch_quads(fragment, tile)) * quad_bytes,
      .registers = (fragment.on_matrix_units ? 28 : 56) + tile.sum_registers(fragment) +
                   tile.weight_registers(fragment) + loads * (2 + quad_bytes / 2),
      .instructions = 40 + static_cast<double>(steps + 1) * (8 + load_instructions),
      .code = 40 + 2 * load_instructions,
      .near_bytes = 2 * rows * patch_bytes,
      .far_bytes = std::min(rows, static_cast<double>(job.nominal.output_pixels())) * patch_bytes,
      .barriers = static_cast<double>(2 * steps - 1),
      .memory_waits = 0.5 + 0.5 * static_cast<double>(steps)};
  tile.count_work(work, fragment, steps, job.epilogue);
  return work;
}

// Splits of `needed` fragments as (ways, fragments a way), but none with a half that is unused.
std::vector<std::pair<int64_t, int64_t>> splits(int64_t needed) {
  std::vector<std::pair<int64_t, int64_t>> found;
  for (const int64_t ways : {1, 2, 4, 8}) {
    for (const int64_t frags : {1, 2, 4}) {
      if (ways * frags < 2 * needed) found.emplace_back(ways, frags);
    }
  }
  return found;
}

// A step is a whole number of groups of eight elements, and the steps divide K evenly.
std::set<int64_t> step_sizes(const Fragment& fragment, int64_t k_frags) {
  std::set<int64_t> sizes;
  for (int64_t most = 1; most <= kMaxStepFrags; most *= 2) {
    sizes.insert(
        round_up(ceil_div(k_frags, ceil_div(k_frags, most)), ceil_div(int64_t{8}, fragment.k)));
  }
  return sizes;
}

}  // namespace

std::vector<Candidate<ProductTile>> conv_matrix_candidates(const Abilities& abilities,
                                                           const ConvJob& job, bool averaged) {
  const Fragment fragment = Fragment::choose(abilities, job.shape.type);
  const int64_t rows = averaged ? job.nominal.output.area() : job.nominal.output_pixels();
  const int64_t k_frags = ceil_div(job.shape.patch_elements(), fragment.k);
  std::vector<Candidate<ProductTile>> candidates;
  const auto consider = [&](const ProductTile& tile) {
    if (tile.teams() > kMaxTeams ||
        tile.teams() * fragment.lanes > abilities.max_workgroup_threads ||
        scratch_quads(fragment, tile) * fragment.quad_bytes() > abilities.max_shared_bytes ||
        loads_per_thread(fragment, tile) > kMaxLoadsPerThread) {
      return;
    }
    if (averaged && (tile.rows(fragment) < rows ||
                     tile.teams() * fragment.lanes % (tile.columns(fragment) / 4) != 0)) {
      return;
    }
    const Workload work = count_work(job, fragment, tile, averaged);
    candidates.push_back({tile, work, estimate_microseconds(work, abilities)});
  };
  const auto column_splits = splits(ceil_div(job.shape.group_outputs(), fragment.n));
  const auto row_splits = splits(ceil_div(rows, fragment.m));
  candidates.reserve(8 * row_splits.size() * column_splits.size());
  for (int64_t ways_k = 1; ways_k <= std::min(kMaxTeams, k_frags); ways_k *= 2) {
    for (const int64_t step_frags : step_sizes(fragment, ceil_div(k_frags, ways_k))) {
      for (const auto& [ways_m, frags_m] : row_splits) {
        for (const auto& [ways_n, frags_n] : column_splits) {
          consider({ways_m, ways_n, ways_k, frags_m, frags_n, step_frags});
        }
      }
    }
  }
  return candidates;
}

void add_conv_matrix(Program& program, const ConvJob& job, const Candidate<ProductTile>& chosen,
                     bool averaged, const Tensor& input, const Tensor& output) {
  const Fragment fragment = Fragment::choose(program.abilities(), job.shape.type);
  const ProductTile& tile = chosen.variant;
  Dispatch dispatch = conv_dispatch(fragment.shader(kConvMatrixShaders),
                                    tile.teams() * fragment.lanes, job, input, output);
  set_product(dispatch, job, fragment, tile, scratch_quads(fragment, tile));
  dispatch.set_constants(44, {averaged});
  dispatch.add_divisor(job.extent.output.x);
  dispatch.add_divisor(job.extent.output.y);
  dispatch.workload = chosen.workload;
  dispatch.workload.workgroups = count_workgroups(job.shape, job.extent, fragment, tile, averaged);
  dispatch.workload.flops = job.flops();
  dispatch.variant = tile.describe(fragment) + (averaged ? ", averaged" : "");
  program.add(std::move(dispatch));
}

}  // namespace vulkite
