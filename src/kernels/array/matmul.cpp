#include "kernels/array/matmul.h"

#include <fmt/ranges.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/array/gather.h"
#include "kernels/array/launch.h"
#include "kernels/product.h"

namespace vulkite {
namespace {

constexpr uint32_t kMatmulSpirv[] = {
#include "matmul.spv.inc"
};
constexpr uint32_t kMatrixSpirv[] = {
#include "matmul_matrix.spv.inc"
};
constexpr Shader kMatmulShader{.name = "matmul", .spirv = kMatmulSpirv};
constexpr Shader kMatrixShader{.name = "matmul", .spirv = kMatrixSpirv, .uses_matrix_units = true};

constexpr int64_t kTile = 32;
constexpr int64_t kThreads = 64;

Array axes_of(Array x, size_t first, size_t end) {
  for (Sizes* list : {&x.shape, &x.strides}) {
    *list = spliced(spliced(*list, end, list->size() - end, {}), 0, first, {});
  }
  return x;
}

// The first element of each matrix of the two, broadcast together.
Arrays starts_of(const Array& a, const Array& b) {
  const Array starts_a = axes_of(a, 0, a.rank() - 2);
  const Array starts_b = axes_of(b, 0, b.rank() - 2);
  const Sizes batch = broadcast_sizes(starts_a.shape, starts_b.shape);
  return {broadcast_to(starts_a, batch), broadcast_to(starts_b, batch)};
}

std::optional<Array> multiply_on_matrix_units(const Array& a, const Array& b, ElementType type) {
  constexpr int64_t kFrags = 4;  // these two as in matmul_matrix.comp
  constexpr int64_t kDepth = 32;
  Program& program = *a.program;
  const Fragment fragment = Fragment::choose(program.abilities(), a.type);
  const int64_t rows = a.size(-2);
  const int64_t depth = a.size(-1);
  const int64_t columns = b.size(-1);
  const int64_t tile_rows = kFrags * fragment.m;
  const int64_t tile_columns = kFrags * fragment.n;
  const int64_t quads = std::max(tile_rows * fragment.row_stride(kDepth) +
                                     std::max(tile_columns * fragment.row_stride(kDepth),
                                              kDepth * fragment.row_stride(tile_columns)),
                                 tile_rows * (tile_columns / 4 + 1) * 2);
  if (!fragment.on_matrix_units || b.type != a.type || a.count() == 0 || b.count() == 0 ||
      b.size(-2) != depth || depth % kOctet != 0 || columns % kOctet != 0 ||
      kFrags * fragment.lanes > program.abilities().max_workgroup_threads ||
      quads * fragment.quad_bytes() > program.abilities().max_shared_bytes) {
    return {};
  }

  const Array transposed = move_axis(b, -1, -2);
  const bool by_columns = has_aligned_rows(transposed);
  const Arrays lines{with_aligned_rows(a), by_columns ? transposed : with_aligned_rows(b)};
  const Arrays starts = starts_of(lines[0], lines[1]);
  Launch launch(program, kMatrixShader, type,
                spliced(starts[0].shape, starts[0].rank(), 0, {rows, columns}),
                kFrags * fragment.lanes);
  launch.read(lines);
  launch.dispatch.set_constants(1, {type == ElementType::kFloat16, true});
  launch.dispatch.set_constants(8, {by_columns});
  set_fragment(launch.dispatch, fragment, quads);
  launch.dispatch.add_parameters(
      {rows, columns, depth, lines[0].strides[a.rank() - 2], lines[1].strides[b.rank() - 2]});
  launch.walk(starts);
  return launch.finish(
      starts[0].count() * ceil_div(rows, tile_rows) * ceil_div(columns, tile_columns),
      2 * static_cast<double>(launch.output.count()) * static_cast<double>(depth));
}

// The kernel's third operand, which is one of these at most.
struct Extras {
  std::optional<Array> offsets;
  std::optional<Array> zero_points;
};

Array multiply(const Array& a, const Array& b, const Extras& extras) {
  const auto& [offsets, zero_points] = extras;
  const int64_t rows = a.size(-2);
  const int64_t depth = a.size(-1);
  const int64_t columns = b.size(-1);
  if (b.size(-2) != depth) {
    fail(ErrorCode::kInvalidArgument, "the shapes {} and {} cannot be multiplied", a.shape,
         b.shape);
  }
  const Arrays starts = starts_of(a, b);
  const Sizes& batch = starts[0].shape;
  Launch launch(*a.program, kMatmulShader,
                is_float(a.type) ? ElementType::kFloat32 : ElementType::kInt32,
                spliced(batch, batch.size(), 0, {rows, columns}), kThreads);
  launch.read({a, b});
  if (offsets) launch.read({*offsets});
  if (zero_points) launch.read({*zero_points});
  launch.dispatch.set_constants(
      8, {offsets.has_value(), zero_points.has_value(), zero_points && zero_points->count() > 1});
  launch.dispatch.add_parameters({rows, a.strides[a.rank() - 2], a.strides.back(), b.strides.back(),
                                  b.strides[b.rank() - 2], columns, depth});
  launch.walk(starts);
  const int64_t tiles = element_count(batch) * ceil_div(rows, kTile) * ceil_div(columns, kTile);
  return launch.finish(
      tiles, 2.0 * kTile * kTile * static_cast<double>(tiles) * static_cast<double>(depth));
}

}  // namespace

Array matmul(const Array& a, const Array& b, ElementType preferred) {
  if (b.rank() == 1) return at(matmul(a, unsqueeze(b, 1), preferred), -1, 0);
  if (a.rank() == 1) return at(matmul(unsqueeze(a, 0), b, preferred), -2, 0);
  if (auto product = multiply_on_matrix_units(a, b, preferred)) return *product;
  return multiply(a, b, {});
}

Array matmul_centring(const Array& a, const Array& b, const Array& zero_points) {
  if (zero_points.rank() > 0) require_shape(zero_points, {b.size(-1)}, "its list of zero points");
  return multiply(a, b, {.zero_points = dense(zero_points)});
}

Array matmul_of_patches(const Array& a, const Array& b, size_t summed_axes) {
  const size_t batch_axes = a.rank() - 2;
  const auto offsets_of = [&](size_t first, size_t end) {
    Array part = axes_of(b, first, end);
    part.offset = 0;
    return flatten(places(part));
  };
  const Array rows = offsets_of(batch_axes, batch_axes + summed_axes);
  const Array columns = offsets_of(batch_axes + summed_axes, b.rank());
  Array matrices = axes_of(b, 0, batch_axes);
  matrices.shape.insert(matrices.shape.end(), {rows.count(), columns.count()});
  matrices.strides.resize(a.rank());
  return multiply(a, matrices, {.offsets = dense(concat({rows, columns}, 0))});
}

}  // namespace vulkite
