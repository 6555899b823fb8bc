#include "kernels/language/projection.h"

#include <fmt/format.h>

#include "base/arithmetic.h"
#include "kernels/array/gather.h"
#include "kernels/array/launch.h"
#include "kernels/language/projection_variant.h"

namespace vulkite {
namespace {

constexpr uint32_t kProjectTokenSpirv[] = {
#include "project_token.spv.inc"
};
constexpr uint32_t kProjectPromptFp32[] = {
#include "project_prompt_fp32.spv.inc"
};
constexpr uint32_t kProjectPromptFp16[] = {
#include "project_prompt_fp16.spv.inc"
};
constexpr uint32_t kProjectPromptMatrix[] = {
#include "project_prompt_matrix.spv.inc"
};
constexpr Shader kProjectTokenShader{.name = "project_token", .spirv = kProjectTokenSpirv};
constexpr std::string_view kProjectPromptName = "project_prompt";
constexpr TieredShader kProjectPromptShaders{{kProjectPromptName, kProjectPromptFp32},
                                             {kProjectPromptName, kProjectPromptFp16},
                                             {kProjectPromptName, kProjectPromptMatrix, true}};

// Up to this many, each token reads the weights for itself, mostly from a cache.
constexpr int64_t kMostLoneTokens = 4;

bool takes_tokens_alone(const Array& x) { return x.count() <= kMostLoneTokens * x.size(-1); }

int64_t widest_chunk(const WeightRows& weights) {
  return std::min(weights.block, 128 / weights.bits);
}

int64_t projected_columns(const Projection& projection) {
  return projection.weights.rows / (projection.gate ? 2 : 1);
}

bool fits_one_binding(const WeightRows& weights) {
  return rows_that_fit(weights.codes, weights.rows) == weights.rows;
}

Dispatch start_token_projection(const Program& program, const ProjectionSizes& sizes,
                                const Tensor& output, const Tensor& input, bool gain_is_half) {
  const auto chosen = choose_token_tile(program, sizes);
  const TokenTile& tile = chosen.variant;
  Dispatch dispatch(kProjectTokenShader, tile.lanes * tile.groups, output, input);
  dispatch.set_constants(32, {tile.lanes, tile.groups, tile.rows, tile.turns_at_once, tile.parts(),
                              sizes.norms, gain_is_half});
  dispatch.workload = chosen.workload;
  dispatch.variant = fmt::format("{} lanes, {} groups, {} rows, {} turns", tile.lanes, tile.groups,
                                 tile.rows, tile.turns_at_once);
  return dispatch;
}

Dispatch start_prompt_projection(const Program& program, const ProjectionSizes& sizes,
                                 const Tensor& output, const Tensor& input,
                                 const Fragment& fragment) {
  const auto chosen = choose_prompt_tile(program, sizes, fragment);
  const PromptTile& tile = chosen.variant;
  Dispatch dispatch(fragment.shader(kProjectPromptShaders),
                    tile.ways_m * tile.ways_n * fragment.lanes, output, input);
  set_fragment(dispatch, fragment, tile.scratch_quads(fragment));
  dispatch.set_constants(
      38, {tile.ways_m, tile.ways_n, tile.frags_m, tile.frags_n, prompt_step(fragment)});
  dispatch.workload = chosen.workload;
  dispatch.variant = fmt::format("{}x{}, {} teams", tile.tokens(fragment), tile.rows(fragment),
                                 tile.ways_m * tile.ways_n);
  return dispatch;
}

// The other side of projection.glsl.
void set_projection(Dispatch& dispatch, const Projection& projection,
                    const ProjectionSizes& sizes) {
  const WeightRows& weights = projection.weights;
  const int zero_points = !weights.zero_points ? 0 : is_float(weights.zero_points->type) ? 2 : 1;
  if (projection.gate) set_chain(dispatch, kEpilogueId, *projection.gate);
  dispatch.set_constants(
      21, {weights.bits, sizes.chunk_weights * weights.bits / 32, sizes.chunks, weights.blocks(),
           weights.block / sizes.chunk_weights, zero_points, weights.type == ElementType::kFloat16,
           projection.bias.has_value(), sizes.gated, projection.residual.has_value(),
           projection.residual && projection.residual->type == ElementType::kFloat16});
  dispatch.add_parameters({sizes.tokens, sizes.columns, projection.epsilon});
  const Region codes = to_tensor(weights.codes).region;
  dispatch.bindings.push_back(codes);
  for (const auto* operand : {&weights.scales, &weights.zero_points, &projection.bias,
                              &projection.residual, &projection.gain}) {
    dispatch.bindings.push_back(*operand ? to_tensor(**operand).region : codes.part(0, 1));
  }
  dispatch.workload.flops =
      2 * static_cast<double>(sizes.tokens * weights.rows) * static_cast<double>(weights.depth);
}

Array project_at_once(const Array& x, const Projection& projection) {
  Program& program = *x.program;
  const WeightRows& weights = projection.weights;
  const Fragment fragment = Fragment::choose(program.abilities(), weights.type);
  const bool alone = takes_tokens_alone(x);
  const int64_t chunk = std::min(widest_chunk(weights), alone ? INT64_MAX : prompt_step(fragment));
  const ProjectionSizes sizes{.tokens = x.count() / weights.depth,
                              .columns = projected_columns(projection),
                              .chunks = ceil_div(weights.depth, chunk),
                              .chunk_weights = chunk,
                              .bits = weights.bits,
                              .gated = projection.gate.has_value(),
                              .norms = projection.gain.has_value()};

  const size_t last = x.rank() - 1;
  const int64_t padding = sizes.chunks * chunk - weights.depth;
  const Array typed = alone ? x : cast(x, weights.type);
  const Tensor input = to_tensor(padding > 0 ? pad(typed, last, 0, padding, 0) : typed);
  const Tensor output = program.add_tensor(projection.output_type, Layout::kRowMajor,
                                           spliced(x.shape, last, 1, {round_up(sizes.columns, 4)}));
  const bool gain_is_half = projection.gain && projection.gain->type == ElementType::kFloat16;
  Dispatch dispatch = alone ? start_token_projection(program, sizes, output, input, gain_is_half)
                            : start_prompt_projection(program, sizes, output, input, fragment);
  set_projection(dispatch, projection, sizes);
  program.add(std::move(dispatch));
  return slice(Array(program, output), -1, 0, sizes.columns);
}

// Leaves out the residual.
Array project_in_pieces(const Array& x, const Projection& whole) {
  const int64_t rows = whole.weights.rows;
  const int64_t most = rows_that_fit(whole.weights.codes, rows);
  Arrays parts;
  for (int64_t first = 0; first < rows; first += most) {
    Projection piece = whole;
    piece.gate.reset();
    piece.residual.reset();
    WeightRows& weights = piece.weights;
    weights.rows = std::min(most, rows - first);
    weights.codes = piece_of_rows(weights.codes, rows, first, weights.rows);
    for (auto* operand : {&weights.scales, &weights.zero_points, &piece.bias}) {
      if (*operand) *operand = piece_of_rows(**operand, rows, first, weights.rows);
    }
    parts.push_back(project_at_once(x, piece));
  }
  Array y = concat(std::move(parts), -1);
  if (!whole.gate) return y;
  return apply_chain(*whole.gate, slice(y, -1, 0, rows / 2)) * slice(y, -1, rows / 2, rows / 2);
}

}  // namespace

bool can_normalize(const Array& x, const WeightRows& weights) {
  return takes_tokens_alone(x) && weights.depth % widest_chunk(weights) == 0;
}

Array project(const Array& x, const Projection& projection) {
  const int64_t columns = projected_columns(projection);
  const Sizes shape = spliced(x.shape, x.rank() - 1, 1, {columns});
  const auto& residual = projection.residual;
  const auto finish = [&](const Array& y) {
    return residual ? apply(Function::kAdd, {y, *residual}, projection.output_type) : y;
  };
  if (x.count() == 0) return finish(filled(*x.program, projection.output_type, shape, 0));
  if (!fits_one_binding(projection.weights)) return finish(project_in_pieces(x, projection));
  if (!residual || (residual->shape == shape && columns % 4 == 0)) {
    return project_at_once(x, projection);
  }
  Projection alone = projection;
  alone.residual.reset();
  return finish(project_at_once(x, alone));
}

Array piece_of_rows(const Array& x, int64_t rows, int64_t first, int64_t count) {
  const int64_t row_elements = x.count() / rows;
  const uint64_t row_bytes = row_elements * element_bytes(x.type);
  Array piece(x.program, x.type, {count, row_elements});
  piece.region = to_tensor(x).region.part(first * row_bytes, count * row_bytes);
  return piece;
}

int64_t rows_that_fit(const Array& x, int64_t rows) {
  const uint64_t row_bytes = std::max<uint64_t>(x.count() / rows * element_bytes(x.type), 1);
  const auto most = static_cast<int64_t>(
      std::min<uint64_t>(x.program->abilities().max_buffer_range_bytes / row_bytes, rows));
  return most == rows || most < kPieceRows ? rows : most / kPieceRows * kPieceRows;
}

}  // namespace vulkite
