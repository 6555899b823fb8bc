#include "kernels/array/attention.h"

#include <fmt/format.h>

#include <array>
#include <limits>

#include "base/arithmetic.h"
#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
#include "kernels/array/launch.h"
#include "kernels/array/matmul.h"
#include "kernels/product.h"

namespace vulkite {
namespace {

constexpr uint32_t kAttentionFp32[] = {
#include "attention_fp32.spv.inc"
};
constexpr uint32_t kAttentionFp16[] = {
#include "attention_fp16.spv.inc"
};
constexpr uint32_t kAttentionMatrix[] = {
#include "attention_matrix.spv.inc"
};
constexpr std::string_view kAttentionName = "attention";
constexpr TieredShader kAttentionShaders{{kAttentionName, kAttentionFp32},
                                         {kAttentionName, kAttentionFp16},
                                         {kAttentionName, kAttentionMatrix, true}};

constexpr size_t kBatchAxes = 3;

struct Tile {
  int64_t rows;
  int64_t keys;
  int64_t threads;
  int64_t scratch_quads;
};

std::optional<Tile> choose_tile(const Program& program, const Fragment& fragment, int64_t all_rows,
                                int64_t depth, int64_t value_depth) {
  const Abilities& abilities = program.abilities();
  const int64_t threads = program.threads_up_to(abilities.compiles_slowly ? 64 : 256);
  const int64_t stride = fragment.row_stride(round_up(depth, 16));
  const int64_t value_stride = fragment.row_stride(round_up(value_depth, 16));
  // More rows share each block of keys, but leave fewer workgroups.
  const int64_t most_rows = all_rows >= 64 * int64_t{abilities.compute_units} ? 32 : 16;
  for (int64_t rows = most_rows; rows >= 16 && threads >= fragment.lanes; rows /= 2) {
    for (int64_t keys = threads / 2; keys >= 16; keys /= 2) {
      const int64_t sums = (std::max(keys, round_up(value_depth, 16)) / 4 + 1) * 16;
      const int64_t quads =
          rows * (stride + sums / fragment.quad_bytes() + fragment.row_stride(keys)) +
          keys * std::max(stride, value_stride);
      if (quads * fragment.quad_bytes() + 4 * threads <= abilities.max_shared_bytes) {
        return Tile{rows, keys, threads, quads};
      }
    }
  }
  return {};
}

Array bias_and_mask(Array scores, const Scoring& scoring) {
  const auto& masking = scoring.masking;
  const bool bias_last = masking && !masking->follows_bias;
  if (scoring.bias && !bias_last) scores = scores + *scoring.bias;
  if (masking) {
    scores = masking->keeps_where_true ? select(masking->mask, scores, masking->fill)
                                       : select(masking->mask, masking->fill, scores);
  }
  return scoring.bias && bias_last ? scores + *scoring.bias : scores;
}

// Without the repeats of a broadcast.
Array distinct(Array x) {
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (x.strides[axis] == 0) x.shape[axis] = 1;
  }
  return x;
}

// What the kernel adds to each score. With a masking, each is followed in memory by 1 if the score
// is kept and 0 if not: the kernel has no binding left for a mask.
std::optional<Array> offsets_of(Program& program, Scoring scoring) {
  if (!scoring.masking) return scoring.bias;
  const auto with_zeros = [](const Array& x) {
    const Array each = unsqueeze(distinct(x), -1);
    return pad(each, each.rank() - 1, 0, 1, 0);
  };
  if (scoring.bias) scoring.bias = with_zeros(*scoring.bias);
  scoring.masking->fill = with_zeros(scoring.masking->fill);
  scoring.masking->mask = unsqueeze(distinct(scoring.masking->mask), -1);
  return at(dense(bias_and_mask(host_reals(program, {2}, std::array{0.0F, 1.0F}), scoring)), -1, 0);
}

bool keeps_shape(const Scoring& scoring, const Sizes& scores) {
  const auto fits = [&](const Array& x) { return broadcast_sizes(x.shape, scores) == scores; };
  return (!scoring.bias || fits(*scoring.bias)) &&
         (!scoring.masking || (fits(scoring.masking->mask) && fits(scoring.masking->fill)));
}

Array spell_out(const Array& queries, const Array& transposed_keys, const Array& values,
                const Scoring& scoring) {
  const Array scores = bias_and_mask(matmul(queries, transposed_keys) * scoring.scale, scoring);
  Array shares = softmax(scores, scores.axis(-1));
  if (scoring.zeroed == ZeroedRows::kAllUndefined) {
    shares = select(equal(shares, shares), shares, 0);
  } else if (scoring.zeroed == ZeroedRows::kMasked) {
    const Array peaks = reduce(Function::kMax, scores, {-1});
    shares = select(equal(peaks, -std::numeric_limits<float>::infinity()), 0, shares);
  }
  return matmul(shares, values);
}

Sizes batch_of(const Array& x) { return spliced(x.shape, x.rank() - 2, 2, {}); }

void add_view(Dispatch& dispatch, Program& program, const Array& x, int64_t unit) {
  dispatch.bindings.push_back(device_region(program, x));
  dispatch.add_parameters({x.offset / unit});
  for (size_t axis = 0; axis < kBatchAxes; ++axis) {
    dispatch.add_parameters({axis + 2 < x.rank() ? x.strides[axis] / unit : 0});
  }
  dispatch.add_parameters({x.strides[x.rank() - 2] / unit});
}

// `scores` is the shape that the scores would have.
Array add_fused(const Arrays& operands, const Scoring& scoring, const Sizes& scores,
                const Fragment& fragment, const Tile& tile) {
  Program& program = *operands[0].program;
  const Sizes batch = spliced(scores, scores.size() - 2, 2, {});
  const int64_t queries = operands[0].size(-2);
  const int64_t depth = operands[0].size(-1);
  const int64_t value_depth = operands[2].size(-1);
  const size_t query_axis = std::min<size_t>(1, batch.size());
  const Tensor output = program.add_tensor(
      operands[0].type, Layout::kRowMajor,
      spliced(spliced(batch, batch.size(), 0, {value_depth}), query_axis, 0, {queries}));
  const std::optional<Array> offsets = offsets_of(program, scoring);
  const Array bias = offsets ? broadcast_to(*offsets, scores) : operands[0];

  Dispatch dispatch(fragment.shader(kAttentionShaders), tile.threads, output, output);
  dispatch.bindings.resize(1);
  dispatch.set_constants(
      3, {depth, value_depth, tile.rows, tile.keys, offsets.has_value(),
          bias.type == ElementType::kFloat16, scoring.zeroed != ZeroedRows::kNone,
          scoring.zeroed == ZeroedRows::kAllUndefined, scoring.masking.has_value()});
  set_fragment(dispatch, fragment, tile.scratch_quads);
  dispatch.add_parameters({queries, scores.back(), batch.size() > 1 ? batch[1] : 1,
                           batch.size() > 2 ? batch[2] : 1, scoring.scale, bias.strides.back()});
  for (const Array& x : operands) {
    const Sizes shape = spliced(x.shape, 0, x.rank() - 2, batch);
    add_view(dispatch, program, broadcast_to(with_aligned_rows(x), shape), kOctet);
  }
  add_view(dispatch, program, bias, 1);
  dispatch.workload = {
      .workgroups = static_cast<double>(element_count(batch) * ceil_div(queries, tile.rows)),
      .flops = 2 * static_cast<double>(element_count(scores)) *
               static_cast<double>(depth + value_depth)};
  dispatch.variant = fmt::format("{} queries, {} keys", tile.rows, tile.keys);
  program.add(std::move(dispatch));
  return move_axis(Array(program, output), static_cast<int64_t>(query_axis), -2);
}

// Whether the kernel can take these shapes as they are, leaving any fault to matmul to report.
bool is_regular(const Array& queries, const Array& transposed_keys, const Array& values) {
  for (const Array* x : {&queries, &transposed_keys, &values}) {
    if (x->rank() < 2 || x->rank() > kBatchAxes + 2 || x->count() == 0 || x->type != queries.type) {
      return false;
    }
  }
  return queries.size(-1) == transposed_keys.size(-2) &&
         transposed_keys.size(-1) == values.size(-2) && queries.size(-1) % kOctet == 0 &&
         values.size(-1) % kOctet == 0;
}

}  // namespace

Array attend(const Array& queries, const Array& transposed_keys, const Array& values,
             const Scoring& scoring) {
  if (is_regular(queries, transposed_keys, values)) {
    Sizes scores = broadcast_sizes(broadcast_sizes(batch_of(queries), batch_of(transposed_keys)),
                                   batch_of(values));
    scores.insert(scores.end(), {queries.size(-2), values.size(-2)});
    const Program& program = *queries.program;
    const Fragment fragment = Fragment::choose(program.abilities(), queries.type);
    const auto tile = choose_tile(program, fragment, count_between(scores, 0, scores.size() - 1),
                                  queries.size(-1), values.size(-1));
    if (tile && keeps_shape(scoring, scores)) {
      return add_fused({queries, move_axis(transposed_keys, -1, -2), values}, scoring, scores,
                       fragment, *tile);
    }
  }
  return spell_out(queries, transposed_keys, values, scoring);
}

}  // namespace vulkite
