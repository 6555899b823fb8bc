#include "kernels/array/gather.h"

#include "base/error.h"
#include "kernels/array/host_math.h"
#include "kernels/array/launch.h"
#include "kernels/array/sort.h"

namespace vulkite {
namespace {

constexpr uint32_t kGatherSpirv[] = {
#include "gather.spv.inc"
};
constexpr uint32_t kBlendSpirv[] = {
#include "blend.spv.inc"
};
constexpr uint32_t kScatterSpirv[] = {
#include "scatter.spv.inc"
};
constexpr uint32_t kConcatSpirv[] = {
#include "concat.spv.inc"
};
constexpr Shader kGatherShader{.name = "gather", .spirv = kGatherSpirv};
constexpr Shader kBlendShader{.name = "blend", .spirv = kBlendSpirv};
constexpr Shader kScatterShader{.name = "scatter", .spirv = kScatterSpirv};
constexpr Shader kConcatShader{.name = "concat", .spirv = kConcatSpirv};

constexpr int64_t kMaxUnrolledTaps = 4;
constexpr size_t kMaxJoinedParts = 3;
constexpr size_t kMaxJoinedAxes = 5;  // what concat.comp's parameters have room for

Array join_on_host(const Arrays& parts, size_t axis, const Sizes& shape) {
  Elements elements;
  for (const Array& part : parts) {
    std::ranges::copy(read(move_axis(part, axis, 0)), std::back_inserter(elements));
  }
  const Sizes axis_first = spliced(spliced(shape, axis, 1, {}), 0, 0, {shape[axis]});
  return move_axis(host_array(*parts[0].program, parts[0].type, axis_first, elements), 0, axis);
}

Array join(Arrays parts, size_t axis) {
  if (parts.size() == 1) return parts[0];
  Sizes shape = spliced(parts[0].shape, axis, 1, {0});
  for (const Array& part : parts) shape[axis] += part.shape[axis];
  if (is_for_host(parts, shape)) return join_on_host(parts, axis, shape);

  const int64_t inner = count_between(shape, axis + 1);
  Launch launch(*parts[0].program, kConcatShader, parts[0].type, shape);
  launch.dispatch.add_parameters({shape[axis] * inner, parts[0].shape[axis] * inner,
                                  (parts[0].shape[axis] + parts[1].shape[axis]) * inner});
  int64_t start = 0;
  for (Array& part : parts) {
    if (part.rank() > kMaxJoinedAxes) part = reshape(dense(part), part.shape);
    part.offset -= start * part.strides[axis];
    start += std::exchange(part.shape, shape)[axis];
  }
  launch.read(parts, true);
  launch.walk(parts);
  return launch.for_each_element();
}

// For a table that is larger than a kernel can bind, as a language model's embeddings may be.
Array take_in_pieces(const Array& table, const Array& indices, int64_t piece_rows) {
  const int64_t rows = table.size(0);
  const uint64_t row_bytes = table.strides[0] * element_bytes(table.type);
  const Array row = along(select(indices < 0, indices + rows, indices), 0, table.rank());
  Array taken;
  for (int64_t first = 0; first < rows; first += piece_rows) {
    Array piece = slice(table, 0, 0, std::min(piece_rows, rows - first));
    piece.region = table.region.part(first * row_bytes, piece.size(0) * row_bytes);
    const Array found = take_along(piece, 0, row - first);
    taken = first == 0 ? found : select(row < first, taken, found);
  }
  return split_axis(taken, 0, indices.shape);
}

}  // namespace

void require_indices(const Array& indices, int64_t size) {
  require_within(indices, -size, size - 1,
                 fmt::format("index {{}} is outside [{}, {}]", -size, size - 1));
}

Array take_along(const Array& x, size_t axis, const Array& indices) {
  const int64_t rows = x.shape[axis];
  const Sizes shape = broadcast_sizes(spliced(x.shape, axis, 1, {1}), indices.shape);
  if (rows == 0) return filled(*x.program, x.type, shape, 0);
  const Arrays operands{across_axis(x, axis, shape), broadcast_to(indices, shape)};
  if (is_for_host(operands, shape)) {
    Elements elements = host_places(operands[0]);
    const Elements chosen = read(operands[1]);
    for (size_t index = 0; index < chosen.size(); ++index) {
      const int64_t row = chosen[index] + (chosen[index] < 0 ? rows : 0);
      elements[index] =
          (*x.host)[elements[index] + std::clamp<int64_t>(row, 0, rows - 1) * x.strides[axis]];
    }
    return host_array(*x.program, x.type, shape, std::move(elements));
  }
  Launch launch(*x.program, kGatherShader, x.type, shape);
  launch.read({x}, true);
  launch.read({indices});
  launch.dispatch.add_parameters({rows, x.strides[axis]});
  launch.walk(operands);
  return launch.for_each_element();
}

Array take(const Array& x, size_t axis, const Array& indices) {
  const uint64_t limit = x.program->abilities().max_buffer_range_bytes;
  if (axis == 0 && x.region.size_bytes > limit && x.is_dense() && x.size(0) > 1 && x.count() > 0) {
    // This many rows at a time keep each piece aligned.
    const uint64_t unit_bytes = kTensorAlignmentBytes * x.strides[0] * element_bytes(x.type);
    const auto piece_rows = static_cast<int64_t>(limit / unit_bytes * kTensorAlignmentBytes);
    if (piece_rows > 0) return take_in_pieces(x, indices, piece_rows);
  }
  return split_axis(take_along(x, axis, along(indices, axis, x.rank())), axis, indices.shape);
}

Array blend(const Array& x, size_t axis, const Array& indices, const Array& weights,
            ElementType type) {
  const Sizes table_shape = broadcast_sizes(indices.shape, weights.shape);
  const Array rows = dense(broadcast_to(indices, table_shape));
  const int64_t taps = rows.size(-1);
  const Sizes shape =
      broadcast_sizes(spliced(x.shape, axis, 1, {1}), spliced(table_shape, rows.rank() - 1, 1, {}));
  if (taps == 0) return filled(*x.program, type, shape, 0);
  Launch launch(*x.program, kBlendShader, type, shape);
  launch.read({x, rows, dense(broadcast_to(weights, table_shape))});
  launch.dispatch.add_parameters({x.shape[axis], x.strides[axis], taps});
  launch.walk({across_axis(x, axis, shape), broadcast_to(at(rows, -1, 0), shape)});
  if (launch.has_runs() && taps <= kMaxUnrolledTaps) launch.dispatch.set_constants(8, {taps});
  return launch.for_each_element(taps);
}

Array scatter(Function function, const Array& x, const Array& rows, const Array& updates) {
  if (updates.count() == 0) return x;
  const Array destinations = cast(rows, ElementType::kUint32);
  const Array order = sorted_order(destinations);
  const Array table = dense(concat({cast(take(destinations, 0, order), order.type), order}, 0));
  Launch launch(*x.program, kScatterShader, x.type, x.shape);
  launch.read({dense(x), dense(updates), table}, function == Function::kReplace);
  launch.dispatch.set_constants(8, {static_cast<uint32_t>(function)});
  launch.dispatch.add_parameters({x.size(1), rows.count()});
  return launch.for_each_element(kSearchSteps);
}

Array concat(Arrays parts, int64_t axis) {
  const Array first = parts[0];
  const size_t index = first.axis(axis);
  for (Array& part : parts) {
    require_shape(part, spliced(first.shape, index, 1, {-1}), "an input");
    part = cast(part, first.type);
  }
  std::erase_if(parts, [&](const Array& part) { return part.shape[index] == 0; });
  while (parts.size() > 1) {
    Arrays joined;
    for (size_t start = 0; start < parts.size(); start += kMaxJoinedParts) {
      const auto some =
          std::span(parts).subspan(start, std::min(kMaxJoinedParts, parts.size() - start));
      joined.push_back(join({some.begin(), some.end()}, index));
    }
    parts = std::move(joined);
  }
  return parts.empty() ? first : parts[0];
}

Array stack(Arrays parts, int64_t axis) {
  for (Array& part : parts) part = unsqueeze(part, axis);
  return concat(std::move(parts), axis);
}

Array pad(const Array& x, size_t axis, int64_t before, int64_t after, const Array& fill) {
  const auto margin = [&](int64_t size) {
    return filled(*x.program, x.type, spliced(x.shape, axis, 1, {size}), fill);
  };
  return concat({margin(before), x, margin(after)}, axis);
}

}  // namespace vulkite
