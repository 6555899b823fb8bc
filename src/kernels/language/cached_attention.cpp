#include "kernels/language/cached_attention.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/array/map.h"
#include "kernels/product.h"

namespace vulkite {
namespace {

constexpr uint32_t kAppendCacheFp32[] = {
#include "append_cache_fp32.spv.inc"
};
constexpr uint32_t kAppendCacheFp16[] = {
#include "append_cache_fp16.spv.inc"
};
constexpr uint32_t kCachedAttentionFp32[] = {
#include "cached_attention_fp32.spv.inc"
};
constexpr uint32_t kCachedAttentionFp16[] = {
#include "cached_attention_fp16.spv.inc"
};
constexpr uint32_t kCachedAttentionMatrix[] = {
#include "cached_attention_matrix.spv.inc"
};
constexpr uint32_t kMergeSplitsSpirv[] = {
#include "merge_splits.spv.inc"
};
constexpr Shader kAppendFloatsShader{.name = "append_cache", .spirv = kAppendCacheFp32};
constexpr Shader kAppendHalvesShader{.name = "append_cache", .spirv = kAppendCacheFp16};
constexpr Shader kMergeSplitsShader{.name = "merge_splits", .spirv = kMergeSplitsSpirv};
constexpr std::string_view kCachedAttentionName = "cached_attention";
constexpr TieredShader kCachedAttentionShaders{
    {kCachedAttentionName, kCachedAttentionFp32},
    {kCachedAttentionName, kCachedAttentionFp16},
    {kCachedAttentionName, kCachedAttentionMatrix, true}};

constexpr uint32_t kAppendedBindings = 0b1110'0000;  // the two caches, and the new rows

struct CacheTile {
  int64_t threads;
  int64_t rows;
  int64_t keys;
  int64_t panels;
  int64_t panel_depth;

  int64_t scratch_quads(const Fragment& fragment) const {
    const auto sums = [&](int64_t count) { return (count / 4 + 2) * 16 / fragment.quad_bytes(); };
    return std::max(rows * sums(panel_depth),
                    rows * (fragment.row_stride(panels * panel_depth) + sums(keys)) +
                        keys * fragment.row_stride(panel_depth));
  }
};

class CacheLauncher {
 public:
  explicit CacheLauncher(const CachedAttention& attention)
      : attention_(attention),
        program_(*attention.packed.program),
        fragment_(Fragment::choose(program_.abilities(), attention.packed.type)),
        packed_(to_tensor(attention.packed)),
        batch_(packed_.shape[0]),
        tokens_(packed_.shape[1]),
        heads_(attention.keys.size(1)),
        depth_(attention.keys.size(3)),
        members_(packed_.shape[2] / (heads_ * depth_) - 2),
        new_rows_(program_.add_tensor(packed_.type, Layout::kRowMajor,
                                      {2, batch_, heads_, tokens_, depth_})) {}

  Attended launch() {
    const CacheTile tile = choose_tile();
    const bool appends = tokens_ == 1 && 4 * tile.threads >= tile.panels * tile.panel_depth;
    if (!appends) append();

    const int64_t tiles = batch_ * heads_ * ceil_div(tokens_ * members_, tile.rows);
    const int64_t keys = std::min(attention_.most_keys, attention_.window + tokens_ - 1);
    const int64_t room = std::max<int64_t>(program_.abilities().compute_units / tiles, 1);
    const int64_t splits = keys <= kMostUnsplitKeys ? 1 : std::min(room, ceil_div(keys, tile.keys));
    const int64_t queries = batch_ * tokens_ * heads_ * members_;
    const Tensor output = program_.add_tensor(packed_.type, Layout::kRowMajor,
                                              {batch_, tokens_, heads_ * members_ * depth_});
    const Tensor means = splits == 1 ? output
                                     : program_.add_tensor(ElementType::kFloat32, Layout::kRowMajor,
                                                           {queries, splits, depth_ + 4});

    Dispatch dispatch = start(fragment_.shader(kCachedAttentionShaders), tile.threads, means);
    dispatch.set_constants(9, {tile.rows, tile.keys, tile.panels, tile.panel_depth / 4,
                               attention_.softcap > 0, appends});
    set_fragment(dispatch, fragment_, tile.scratch_quads(fragment_));
    dispatch.add_parameters({attention_.scale, attention_.softcap, attention_.window, splits});
    dispatch.workload = {
        .workgroups = static_cast<double>(tiles * splits),
        .flops = 4 * static_cast<double>(tiles * tile.rows) * static_cast<double>(keys * depth_)};
    dispatch.variant = fmt::format("{} queries, {} keys, {} panels, {} splits", tile.rows,
                                   tile.keys, tile.panels, splits);
    program_.add(std::move(dispatch));
    if (splits > 1) merge(means, output);
    return {Array(program_, output), Array(program_, new_rows_)};
  }

 private:
  // Few queries leave the teams to share the keys, and many give each team its own.
  CacheTile choose_tile() const {
    const Abilities& abilities = program_.abilities();
    const bool few = tokens_ * members_ <= 2 * fragment_.m;
    const int64_t threads = program_.threads_up_to((few ? 8 : 4) * fragment_.lanes);
    const int64_t most_rows = few ? fragment_.m : threads / fragment_.lanes * fragment_.m;
    const int64_t most_keys = few ? 128 : 64;
    std::vector<CacheTile> fitting;  // the best first
    for (int64_t panels = 1; panels <= 8; panels *= 2) {
      const int64_t panel_depth = round_up(ceil_div(depth_, panels), 16);
      for (int64_t rows = std::min(most_rows, threads); rows >= fragment_.m; rows /= 2) {
        for (int64_t keys = most_keys; keys >= 16; keys /= 2) {
          const CacheTile tile{threads, rows, keys, panels, panel_depth};
          const int64_t bytes =
              tile.scratch_quads(fragment_) * fragment_.quad_bytes() + 4 * (threads + rows);
          if (std::cmp_less_equal(bytes, abilities.max_shared_bytes)) fitting.push_back(tile);
        }
      }
    }
    if (fitting.empty()) {
      fail(ErrorCode::kUnsupported, "heads of {} elements do not fit {} bytes of shared memory",
           depth_, abilities.max_shared_bytes);
    }
    if (abilities.compiles_slowly) std::ranges::stable_sort(fitting, {}, &CacheTile::keys);
    return fitting[program_.variant_rank() % fitting.size()];
  }

  // The other side of heads.glsl.
  Dispatch start(const Shader& shader, int64_t threads, const Tensor& output) const {
    Dispatch dispatch(shader, threads, output, packed_);
    const auto region_of = [&](const std::optional<Array>& x) {
      return x ? to_tensor(*x).region : packed_.region;
    };
    dispatch.bindings.insert(
        dispatch.bindings.end(),
        {region_of(attention_.lengths), region_of(attention_.rotation), region_of(attention_.gains),
         attention_.keys.region, attention_.values.region, new_rows_.region});
    // Also where attention only reads them: the validation layer goes by what a shader could do.
    dispatch.also_written = kAppendedBindings;
    const int64_t pair_quads = attention_.rotation ? attention_.rotation->size(2) / 8 : 0;
    dispatch.set_constants(3, {depth_, heads_, members_, pair_quads, attention_.interleaved,
                               attention_.gains.has_value()});
    dispatch.add_parameters({batch_, tokens_, attention_.keys.size(2), attention_.query_epsilon,
                             attention_.key_epsilon});
    return dispatch;
  }

  void append() {
    const int64_t threads = program_.threads_up_to(128);
    Dispatch dispatch =
        start(packed_.is_half() ? kAppendHalvesShader : kAppendFloatsShader, threads, new_rows_);
    const int64_t quads = batch_ * heads_ * tokens_ * depth_ / 4;
    dispatch.workload = {.workgroups = static_cast<double>(ceil_div(quads, threads)),
                         .flops = 64 * static_cast<double>(quads)};
    program_.add(std::move(dispatch));
  }

  void merge(const Tensor& means, const Tensor& output) {
    Dispatch dispatch(kMergeSplitsShader, program_.threads_up_to(256), output, means);
    dispatch.add_parameters({depth_ / 4, means.shape[1]});
    dispatch.workload = {.workgroups = static_cast<double>(means.shape[0] * ceil_div(depth_, 16)),
                         .flops = 4 * static_cast<double>(element_count(means.shape))};
    program_.add(std::move(dispatch));
  }

  const CachedAttention& attention_;
  Program& program_;
  Fragment fragment_;
  Tensor packed_;
  int64_t batch_;
  int64_t tokens_;
  int64_t heads_;
  int64_t depth_;
  int64_t members_;
  Tensor new_rows_;
};

}  // namespace

Attended attend_to_cache(const CachedAttention& attention) {
  return CacheLauncher(attention).launch();
}

}  // namespace vulkite
