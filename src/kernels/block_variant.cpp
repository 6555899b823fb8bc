#include "kernels/block_variant.h"

#include <fmt/format.h>

#include <limits>
#include <set>
#include <utility>

#include "base/arithmetic.h"

namespace vulkite {
namespace {

constexpr int64_t kMaxStripPixels = 8;
constexpr double kMaxStageRegisters = 80;
constexpr double kMaxStageCode = 4000;  // unrolled stages beyond this only slow the compiler

// For each limit, the smallest size that covers `total` in as few pieces as the limit would.
std::set<int64_t> even_pieces(int64_t total, std::initializer_list<int64_t> limits) {
  std::set<int64_t> sizes;
  for (const int64_t limit : limits) sizes.insert(ceil_div(total, ceil_div(total, limit)));
  return sizes;
}

// Given a tile, a chunk and a number of teams, settles each stage's own constants by its least
// instructions, and counts the work.
class Sizing {
 public:
  Sizing(const BlockJob& job, const Fragment& fragment, const BlockVariant& outline)
      : job_(job),
        filter_(job.filter.shape),
        fragment_(fragment),
        variant_(outline),
        halo_frags_(ceil_div(halo(outline.tile).area(), fragment.m)),
        patch_frags_(ceil_div(job.expand.shape.patch_elements(), fragment.k)),
        turns_(outline.projects ? ceil_div(filter_.output_channels, outline.chunk) : 1),
        threads_(outline.teams * fragment.lanes) {}

  bool settle(const Abilities& abilities) {
    const auto fits = [&] {
      return variant_.scratch_quads * fragment_.quad_bytes() <= abilities.max_shared_bytes;
    };
    const int64_t chunk_stride = fragment_.row_stride(variant_.chunk);
    const int64_t rows = halo_frags_ * fragment_.m;
    variant_.scratch_quads =
        rows * (fragment_.row_stride(patch_frags_ * fragment_.k) + chunk_stride) + rows / 4;
    if (!fits() || std::cmp_greater(threads_, abilities.max_workgroup_threads) ||
        threads_ < variant_.chunk / 4 || !choose_expansion()) {
      return false;
    }
    choose_strip();
    if (!variant_.projects) return true;
    if (!choose_projection(abilities)) return false;
    variant_.scratch_quads =
        std::max(variant_.scratch_quads + variant_.projection.rows(fragment_) * chunk_stride,
                 variant_.projection.drain_quads(fragment_));
    return fits();
  }

  Candidate<BlockVariant> candidate(const Abilities& abilities, bool prefetch) {
    variant_.prefetch = prefetch;
    const ConvJob& last = job_.last(variant_.projects);
    const auto turns = static_cast<double>(turns_);
    Workload work{
        .workgroups = variant_.count_workgroups(job_, job_.filter.nominal),
        .bytes = job_.expand.input_bytes() + last.output_bytes(),
        .threads = static_cast<double>(threads_),
        .shared_bytes = static_cast<double>(variant_.scratch_quads * fragment_.quad_bytes()),
        .registers = count_registers(),
        .barriers = variant_.projects ? 1 + 2 * turns : 2,
        .memory_waits = prefetch ? 1 + 0.2 * turns : 1 + turns};
    count_loading(work);
    count_expansion(work, variant_.expand_ways_n);
    count_filter(work, variant_.strip);
    if (variant_.projects) variant_.projection.count_work(work, fragment_, turns_, last.epilogue);
    return {variant_, work, estimate_microseconds(work, abilities)};
  }

 private:
  Size2 halo(Size2 outputs) const {
    return {(outputs.y - 1) * filter_.stride.y + filter_.kernel.y,
            (outputs.x - 1) * filter_.stride.x + filter_.kernel.x};
  }

  double quad_bytes() const { return static_cast<double>(fragment_.quad_bytes()); }
  double rounding() const { return fragment_.half && !fragment_.on_matrix_units ? 6 : 0.5; }
  int64_t expand_frags_n(int64_t ways_n) const { return variant_.chunk / fragment_.n / ways_n; }

  double expand_registers(int64_t ways_n) const {
    return static_cast<double>(expand_frags_n(ways_n)) *
           (static_cast<double>(patch_frags_) * fragment_.weight_registers() +
            fragment_.sum_registers() / 2);
  }

  double count_registers() const {
    const auto filter_weights = static_cast<double>(4 * filter_.kernel.area());
    const double filtering = filter_weights + static_cast<double>(4 * variant_.strip.area());
    const double expanding = expand_registers(variant_.expand_ways_n);
    const double sums = variant_.projects ? variant_.projection.sum_registers(fragment_) : 0;
    const double weights = variant_.projects ? variant_.projection.weight_registers(fragment_) : 0;
    if (!variant_.prefetch) return 28 + sums + std::max(filtering, expanding + weights);
    return 28 + sums + weights +
           (turns_ > 1 ? filtering + expanding
                       : std::max(filtering, expanding + filter_weights / 2));
  }

  void count_loading(Workload& work) const {
    const int64_t octets = patch_frags_ * fragment_.k / 8;
    const int64_t rows = halo_frags_ * fragment_.m;
    const int64_t loads = job_.expand.shape.planar_input ? ceil_div(rows, threads_) * octets
                                                         : ceil_div(rows * octets, threads_);
    const double instructions =
        80 + static_cast<double>(loads) * (10 + count_patch_instructions(job_.expand));
    const double bytes = static_cast<double>(rows * octets) * 2 * quad_bytes();
    work.code += instructions;
    work.instructions += instructions;
    work.near_bytes += 2 * bytes;
    work.far_bytes += bytes;
  }

  void count_expansion(Workload& work, int64_t ways_n) const {
    const int64_t ways_m = variant_.teams / ways_n;
    const int64_t frags_m = ceil_div(halo_frags_, ways_m);
    const int64_t frags_n = expand_frags_n(ways_n);
    fragment_.count_products(work, frags_m, frags_n, patch_frags_, ways_m, turns_);
    const double instructions = static_cast<double>(frags_m * frags_n) * fragment_.sum_registers() *
                                (count_instructions(job_.expand.epilogue) + rounding() + 1);
    work.code += instructions;
    work.instructions += static_cast<double>(turns_) * instructions;
    work.near_bytes +=
        static_cast<double>(turns_ * halo_frags_ * fragment_.m * variant_.chunk) * quad_bytes() / 4;
  }

  void count_filter(Workload& work, Size2 strip) const {
    const int64_t strips = variant_.tile.area() / strip.area();
    const int64_t rounds = ceil_div(strips, threads_ / (variant_.chunk / 4));
    const auto taps = static_cast<double>(filter_.kernel.area());
    const auto loads = static_cast<double>(halo(strip).area());
    const auto pixels = static_cast<double>(strip.area());
    const double per_load = fragment_.half ? 5 : 1;
    const double per_strip =
        12 + loads * per_load +
        4 * pixels * (taps + count_instructions(job_.filter.epilogue) + rounding() + 0.5);
    const double quads = static_cast<double>(turns_ * variant_.chunk) / 4;
    work.code += per_strip + taps * per_load;
    work.instructions +=
        static_cast<double>(turns_) * (static_cast<double>(rounds) * per_strip + taps * per_load);
    work.near_bytes += quad_bytes() * (quads * static_cast<double>(strips) * (loads + pixels) +
                                       static_cast<double>(turns_ * threads_) * taps / 2);
    work.far_bytes += quad_bytes() * quads *
                      (taps + (variant_.projects ? 0 : static_cast<double>(variant_.tile.area())));
  }

  // Keeps `option` in `chosen` if the stage, as `count` describes it, is the cheapest so far.
  template <class Option, class Count>
  void keep_cheapest(double& least, Option& chosen, const Option& option,
                     const Count& count) const {
    Workload work{.threads = static_cast<double>(threads_)};
    count(work);
    const double cost = work.instructions * work.threads + work.near_bytes / 2;
    if (cost >= least || work.code > kMaxStageCode) return;
    least = cost;
    chosen = option;
  }

  bool choose_expansion() {
    double least = kNone;
    for (int64_t ways = 1; ways <= variant_.teams; ++ways) {
      if (variant_.teams % ways != 0 || variant_.chunk / fragment_.n % ways != 0 ||
          expand_registers(ways) > kMaxStageRegisters) {
        continue;
      }
      keep_cheapest(least, variant_.expand_ways_n, ways,
                    [&](Workload& work) { count_expansion(work, ways); });
    }
    return least != kNone;
  }

  void choose_strip() {
    double least = kNone;
    for (int64_t height = 1; height <= kMaxStripPixels; ++height) {
      for (int64_t width = 1; height * width <= kMaxStripPixels; ++width) {
        if (variant_.tile.y % height != 0 || variant_.tile.x % width != 0) continue;
        const Size2 strip{height, width};
        keep_cheapest(least, variant_.strip, strip,
                      [&](Workload& work) { count_filter(work, strip); });
      }
    }
  }

  bool choose_projection(const Abilities& abilities) {
    const ConvJob& project = job_.last(true);
    const int64_t m_frags = ceil_div(variant_.tile.area(), fragment_.m);
    const int64_t n_frags = ceil_div(round_up(project.shape.output_channels, 8), fragment_.n);
    const int64_t k_frags = variant_.chunk / fragment_.k;
    double least = kNone;
    for (int64_t ways_k = 1; ways_k <= variant_.teams; ++ways_k) {
      if (variant_.teams % ways_k != 0 || k_frags % ways_k != 0) continue;
      for (int64_t ways_m = 1; ways_m <= variant_.teams / ways_k; ++ways_m) {
        if (variant_.teams / ways_k % ways_m != 0) continue;
        const int64_t ways_n = variant_.teams / ways_k / ways_m;
        const ProductTile tile{
            ways_m,          ways_n, ways_k, ceil_div(m_frags, ways_m), ceil_div(n_frags, ways_n),
            k_frags / ways_k};
        if (std::max(tile.sum_registers(fragment_), tile.weight_registers(fragment_)) >
                kMaxStageRegisters ||
            tile.drain_quads(fragment_) * fragment_.quad_bytes() > abilities.max_shared_bytes) {
          continue;
        }
        keep_cheapest(least, variant_.projection, tile, [&](Workload& work) {
          tile.count_work(work, fragment_, turns_, project.epilogue);
        });
      }
    }
    return least != kNone;
  }

  static constexpr double kNone = std::numeric_limits<double>::infinity();

  const BlockJob& job_;
  const ConvShape& filter_;
  const Fragment& fragment_;
  BlockVariant variant_;
  int64_t halo_frags_;
  int64_t patch_frags_;
  int64_t turns_;
  int64_t threads_;
};

std::vector<Size2> tile_sizes(Size2 output) {
  const std::initializer_list<int64_t> limits{2, 3, 4, 6, 8, 16};
  std::vector<Size2> tiles;
  for (const int64_t height : even_pieces(output.y, limits)) {
    for (const int64_t width : even_pieces(output.x, limits)) {
      const bool too_tall = height > width && width < output.x;
      const bool too_wide = width > 4 * height && height < output.y;
      if (!too_tall && !too_wide) tiles.push_back({height, width});
    }
  }
  return tiles;
}

}  // namespace

double BlockVariant::count_workgroups(const BlockJob& job, const WindowExtent& extent) const {
  return static_cast<double>(extent.images * ceil_div(extent.output.y, tile.y) *
                             ceil_div(extent.output.x, tile.x) *
                             (projects ? 1 : ceil_div(job.filter.shape.output_channels, chunk)));
}

std::string BlockVariant::describe(const Fragment& fragment) const {
  return fmt::format("tile {}x{}, strip {}x{}, chunk {}, teams {}/{}{}, {}", tile.y, tile.x,
                     strip.y, strip.x, chunk, teams, expand_ways_n, prefetch ? ", prefetch" : "",
                     projects ? projection.describe(fragment) : "no projection");
}

std::vector<Candidate<BlockVariant>> block_candidates(const Abilities& abilities,
                                                      const BlockJob& job, bool projects) {
  const Fragment fragment = Fragment::choose(abilities, job.expand.shape.type);
  const auto chunks = even_pieces(ceil_div(job.filter.shape.output_channels, 16),
                                  {1, 2, 3, 4, 6, 8, 12, 16, 24, 36});
  std::vector<Candidate<BlockVariant>> candidates;
  for (const Size2 tile : tile_sizes(job.filter.nominal.output)) {
    for (const int64_t sixteens : chunks) {
      for (const int64_t teams : {2, 3, 4, 6, 8, 9, 12, 16, 18, 24}) {
        Sizing sizing(job, fragment,
                      {.tile = tile, .chunk = 16 * sixteens, .teams = teams, .projects = projects});
        if (!sizing.settle(abilities)) continue;
        candidates.push_back(sizing.candidate(abilities, true));
        if (projects) candidates.push_back(sizing.candidate(abilities, false));
      }
    }
  }
  return candidates;
}

}  // namespace vulkite
