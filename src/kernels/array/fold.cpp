#include "kernels/array/fold.h"

#include <limits>
#include <numeric>

#include "base/arithmetic.h"
#include "kernels/array/host_math.h"
#include "kernels/array/launch.h"
#include "kernels/reduce.h"

namespace vulkite {
namespace {

constexpr uint32_t kFoldSpirv[] = {
#include "fold.spv.inc"
};
constexpr Shader kFoldShader{.name = "fold", .spirv = kFoldSpirv};

// Long axes are folded in passes, so that no thread walks far.
constexpr int64_t kRowsPerPass = 32;
constexpr size_t kMaxFoldAxes = 6;  // what the parameters have room for

ElementType result_type(const Array& x) {
  return is_float(x.type) ? ElementType::kFloat32 : x.type;
}

Array launch_fold(Function function, Arrays operands, size_t axis, const Windows& windows) {
  if (operands[0].rank() > kMaxFoldAxes) std::ranges::transform(operands, operands.begin(), dense);
  const Array& x = operands[0];
  const Sizes shape = spliced(x.shape, axis, 1, {windows.count});
  Launch launch(*x.program, kFoldShader, result_type(operands.back()), shape);
  launch.read(operands);
  launch.dispatch.set_constants(8, {static_cast<uint32_t>(function)});
  launch.dispatch.add_parameters({x.strides[axis], operands.back().strides[axis], x.shape[axis],
                                  count_between(shape, axis + 1), windows.count, windows.first,
                                  windows.hop, windows.step, windows.taps});
  for (Array& operand : operands) operand = across_axis(operand, axis, shape);
  launch.walk(operands);
  return launch.for_each_element(windows.taps);
}

Windows next_pass(int64_t rows) {
  return {.count = ceil_div(rows, kRowsPerPass),
          .hop = kRowsPerPass,
          .taps = std::min(rows, kRowsPerPass)};
}

// What a fold of nothing gives.
Array identity(Function function, ElementType type) {
  if (function == Function::kAdd || function == Function::kMultiply) {
    return function == Function::kMultiply;
  }
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (is_float(type)) return function == Function::kMin ? kInfinity : -kInfinity;
  const auto [least, greatest] = integer_range(type);
  return {type, function == Function::kMin ? greatest : least};
}

// `x` is [outer, rows, inner].
Array reduce_rows(Function function, Array x, bool averages) {
  const int64_t rows = x.size(1);
  const Sizes shape{x.size(0), 1, x.size(2)};
  if (x.count() == 0) return filled(*x.program, result_type(x), shape, identity(function, x.type));
  if (is_float(x.type) && (function == Function::kAdd || function == Function::kMax)) {
    const Tensor output = x.program->add_tensor(ElementType::kFloat32, Layout::kRowMajor, shape);
    const Reduction reduction = function == Function::kMax ? Reduction::kMax
                                : averages                 ? Reduction::kMean
                                                           : Reduction::kSum;
    add_reduce(*x.program, reduction, {shape[0], rows, shape[2]}, to_tensor(x), output);
    return {*x.program, output};
  }
  if (is_for_host({x}, x.shape)) {
    Array total = slice(x, 1, 0, 1);
    for (int64_t row = 1; row < rows; ++row) total = apply(function, {total, slice(x, 1, row, 1)});
    return total;
  }
  while (x.size(1) > 1) x = fold_windows(function, x, 1, next_pass(x.size(1)));
  return x;
}

Array reduce_axes(Function function, const Array& x, const Sizes& axes, bool averages) {
  Sizes shape = x.shape;
  Sizes reduced;
  for (const int64_t axis : axes) reduced.push_back(static_cast<int64_t>(x.axis(axis)));
  std::ranges::sort(reduced);
  reduced.erase(std::ranges::unique(reduced).begin(), reduced.end());
  if (reduced.empty()) return x;

  // The reduced axes gather before the last of them.
  Array moved = x;
  const size_t end = reduced.back() + 1;
  size_t first = end;
  for (size_t index = reduced.size(); index-- > 0;) {
    moved = move_axis(moved, reduced[index], --first);
    shape[reduced[index]] = 1;
  }
  const Sizes view{count_between(moved.shape, 0, first), count_between(moved.shape, first, end),
                   count_between(moved.shape, end)};
  const Array total = reshape(reduce_rows(function, reshape(moved, view), averages), shape);
  return averages && !is_float(x.type) ? total / std::max<int64_t>(view[1], 1) : total;
}

}  // namespace

Array fold_windows(Function function, const Array& x, size_t axis, const Windows& windows) {
  return launch_fold(function, {x}, axis, windows);
}

Array label_windows(Function function, const Array& x, const Array& labels, size_t axis,
                    const Windows& windows) {
  return launch_fold(function, {x, broadcast_to(labels, x.shape)}, axis, windows);
}

Array reduce(Function function, const Array& x, const Sizes& axes) {
  return reduce_axes(function, x, axes, false);
}

Array sum(const Array& x, const Sizes& axes) { return reduce(Function::kAdd, x, axes); }

Array mean(const Array& x, const Sizes& axes) { return reduce_axes(Function::kAdd, x, axes, true); }

// After each pass an element holds the fold of `reach` rows.
Array scan(Function function, const Array& x, size_t axis) {
  constexpr int64_t kTaps = 16;
  Array total = x;
  for (int64_t reach = 1; reach < x.shape[axis]; reach *= kTaps) {
    const int64_t taps = std::min(kTaps, ceil_div(x.shape[axis], reach));
    total = fold_windows(
        function, total, axis,
        {.count = x.shape[axis], .first = (1 - taps) * reach, .step = reach, .taps = taps});
  }
  return total;
}

Array softmax(const Array& x, size_t axis) {
  if (x.count() == 0) return x;
  const Tensor output = x.program->add_tensor(x.type, Layout::kRowMajor, x.shape);
  add_softmax(*x.program,
              {count_between(x.shape, 0, axis), x.shape[axis], count_between(x.shape, axis + 1)},
              to_tensor(x), output);
  return {*x.program, output};
}

Sizes axes_between(size_t first, size_t end) {
  Sizes axes(end - std::min(first, end));
  std::ranges::iota(axes, first);
  return axes;
}

}  // namespace vulkite
