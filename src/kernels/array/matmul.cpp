#include "kernels/array/matmul.h"

#include <fmt/ranges.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/array/gather.h"
#include "kernels/array/launch.h"

namespace vulkite {
namespace {

constexpr uint32_t kSpirv[] = {
#include "matmul.spv.inc"
};
constexpr Shader kShader{.name = "matmul", .spirv = kSpirv};

constexpr int64_t kTile = 32;
constexpr int64_t kThreads = 64;

Array axes_of(Array x, size_t first, size_t end) {
  for (Sizes* list : {&x.shape, &x.strides}) {
    *list = spliced(spliced(*list, end, list->size() - end, {}), 0, first, {});
  }
  return x;
}

Array multiply(const Array& a, const Array& b, const std::optional<Array>& offsets) {
  const int64_t rows = a.size(-2);
  const int64_t depth = a.size(-1);
  const int64_t columns = b.size(-1);
  if (b.size(-2) != depth) {
    fail(ErrorCode::kInvalidArgument, "the shapes {} and {} cannot be multiplied", a.shape,
         b.shape);
  }
  const Array starts_a = axes_of(a, 0, a.rank() - 2);
  const Array starts_b = axes_of(b, 0, b.rank() - 2);
  const Sizes batch = broadcast_sizes(starts_a.shape, starts_b.shape);
  Launch launch(*a.program, kShader, is_float(a.type) ? ElementType::kFloat32 : ElementType::kInt32,
                spliced(batch, batch.size(), 0, {rows, columns}), kThreads);
  launch.read({a, b});
  if (offsets) launch.read({*offsets});
  launch.dispatch.set_constants(8, {offsets.has_value()});
  launch.dispatch.add_parameters({rows, a.strides[a.rank() - 2], a.strides.back(), b.strides.back(),
                                  b.strides[b.rank() - 2], columns, depth});
  launch.walk({broadcast_to(starts_a, batch), broadcast_to(starts_b, batch)});
  const int64_t tiles = element_count(batch) * ceil_div(rows, kTile) * ceil_div(columns, kTile);
  return launch.finish(
      tiles, 2.0 * kTile * kTile * static_cast<double>(tiles) * static_cast<double>(depth));
}

}  // namespace

Array matmul(const Array& a, const Array& b) {
  if (b.rank() == 1) return at(matmul(a, unsqueeze(b, 1)), -1, 0);
  if (a.rank() == 1) return at(matmul(unsqueeze(a, 0), b), -2, 0);
  return multiply(a, b, {});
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
  return multiply(a, matrices, dense(concat({rows, columns}, 0)));
}

}  // namespace vulkite
