#include "kernels/language/projection_variant.h"

#include <array>

#include "base/arithmetic.h"

namespace vulkite {
namespace {

constexpr int64_t kMostChunksInFlight = 8;  // for each thread

constexpr auto kPromptTiles = std::to_array<PromptTile>({
    {2, 4, 4, 2},
    {2, 2, 4, 4},
    {2, 2, 4, 2},
    {2, 2, 2, 4},
    {2, 2, 2, 2},
    {2, 2, 1, 2},
    {1, 2, 1, 1},
});

double as_real(int64_t count) { return static_cast<double>(count); }

Workload count_token_work(const ProjectionSizes& sizes, const TokenTile& tile) {
  const int64_t tile_rows = tile.groups * tile.rows;
  const int64_t rounds = ceil_div(sizes.chunks, tile.lanes * tile.turns_at_once);
  const int64_t per_input = (sizes.norms ? 4 : 1) + tile.rows * 3;
  const int64_t code = tile.turns_at_once * (sizes.chunk_weights * per_input + tile.rows * 16);
  const int64_t depth = sizes.chunks * sizes.chunk_weights;
  return {
      .workgroups = as_real(sizes.tokens * ceil_div(sizes.columns, sizes.tile_columns(tile_rows))),
      .threads = as_real(round_up(tile.lanes * tile.groups, 32)),
      .shared_bytes = as_real(4 * (tile_rows + 4) * (tile.lanes + 1 + tile.parts())),
      .registers = as_real(40 + 7 * tile.rows * tile.turns_at_once),
      .instructions = as_real(rounds * code + 100),
      .code = as_real(code),
      .near_bytes = as_real(depth * (sizes.norms ? 24 : 8)),
      .far_bytes = as_real(depth * (2 + tile_rows * sizes.bits / 8)),
      .barriers = 2,
      .memory_waits = as_real(2 * rounds)};
}

Workload count_prompt_work(const ProjectionSizes& sizes, const Fragment& fragment,
                           const PromptTile& tile) {
  const int64_t step = prompt_step(fragment);
  const int64_t steps = ceil_div(sizes.chunks * sizes.chunk_weights, step);
  const int64_t teams = tile.ways_m * tile.ways_n;
  const int64_t threads = teams * fragment.lanes;
  const int64_t tokens = tile.tokens(fragment);
  const int64_t rows = tile.rows(fragment);
  const int64_t frags = tile.frags_m * tile.frags_n;
  const int64_t element_bytes = fragment.quad_bytes() / 4;
  const int64_t code = frags * step / fragment.k * (fragment.on_matrix_units ? 3 : 40) +
                       (4 * rows + tokens) * step / threads + 30;
  const int64_t lines =
      tokens + rows + teams * (tile.frags_m * fragment.m + tile.frags_n * fragment.n);
  return {.workgroups = as_real(ceil_div(sizes.tokens, tokens) *
                                ceil_div(sizes.columns, sizes.tile_columns(rows))),
          .threads = as_real(threads),
          .shared_bytes = as_real(tile.scratch_quads(fragment) * fragment.quad_bytes()),
          .registers = as_real(frags) * fragment.sum_registers() + 64,
          .instructions = as_real(steps * code),
          .code = as_real(code),
          .matrix_products =
              fragment.on_matrix_units ? as_real(tokens * rows * steps * step) / 4096 : 0,
          .near_bytes = as_real(steps * step * lines * element_bytes),
          .far_bytes = as_real(steps * step * (tokens * element_bytes + rows * sizes.bits / 8)),
          .barriers = as_real(2 * steps),
          .memory_waits = as_real(steps)};
}

template <class Tile>
void offer_tile(std::vector<Candidate<Tile>>& candidates, const Abilities& abilities,
                const Tile& tile, const Workload& work) {
  if (work.threads > abilities.max_workgroup_threads ||
      work.shared_bytes > abilities.max_shared_bytes) {
    return;
  }
  candidates.push_back({tile, work, estimate_microseconds(work, abilities)});
}

}  // namespace

int64_t PromptTile::scratch_quads(const Fragment& fragment) const {
  const int64_t band = ways_m * fragment.m * (rows(fragment) / 4 + 2) * 16 / fragment.quad_bytes();
  return std::max(band,
                  (tokens(fragment) + rows(fragment)) * fragment.row_stride(prompt_step(fragment)));
}

Candidate<TokenTile> choose_token_tile(const Program& program, const ProjectionSizes& sizes) {
  std::vector<Candidate<TokenTile>> candidates;
  for (const int64_t groups : {2, 4, 8}) {
    int64_t narrower = 0;
    for (const int64_t threads : {128, 256, 512}) {
      const int64_t turns = ceil_div(sizes.chunks, threads / groups);
      const int64_t lanes = round_up(ceil_div(sizes.chunks, turns), 4);
      if (std::exchange(narrower, lanes) == lanes) continue;
      for (const int64_t rows : {1, 2, 4, 8}) {
        if (sizes.tile_columns(groups * rows) < 4) continue;
        const int64_t most = program.abilities().compiles_slowly ? 2 : kMostChunksInFlight;
        const int64_t rounds = ceil_div(turns, std::max<int64_t>(most / rows, 1));
        const TokenTile tile{lanes, groups, rows, ceil_div(turns, rounds)};
        offer_tile(candidates, program.abilities(), tile, count_token_work(sizes, tile));
      }
    }
  }
  return pick(std::move(candidates), program.variant_rank());
}

Candidate<PromptTile> choose_prompt_tile(const Program& program, const ProjectionSizes& sizes,
                                         const Fragment& fragment) {
  // Rounded, so that a new length seldom compiles anything.
  ProjectionSizes nominal = sizes;
  nominal.tokens = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(sizes.tokens)));
  std::vector<Candidate<PromptTile>> candidates;
  for (const PromptTile& tile : kPromptTiles) {
    offer_tile(candidates, program.abilities(), tile, count_prompt_work(nominal, fragment, tile));
  }
  const PromptTile tile = pick(std::move(candidates), program.variant_rank()).variant;
  return {tile, count_prompt_work(sizes, fragment, tile)};
}

}  // namespace vulkite
