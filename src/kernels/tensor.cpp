#include "kernels/tensor.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/arithmetic.h"
#include "base/error.h"

namespace vulkite {

int64_t element_count(std::span<const int64_t> shape) {
  constexpr int64_t kLimit = int64_t{1} << 48U;
  if (std::ranges::contains(shape, 0)) return 0;
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size > kLimit / count) fail(ErrorCode::kUnsupported, "the shape {} is too large", shape);
    count *= size;
  }
  return count;
}

std::vector<int64_t> row_major_strides(std::span<const int64_t> shape) {
  std::vector<int64_t> strides(shape.size());
  if (element_count(shape) == 0) return strides;
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1},
                      std::multiplies{});
  return strides;
}

std::vector<size_t> Tensor::memory_axes() const {
  std::vector<size_t> axes(shape.size());
  std::ranges::iota(axes | std::views::reverse, 0);
  if (layout == Layout::kChannelsLast) std::rotate(axes.begin(), axes.end() - 2, axes.end() - 1);
  return axes;
}

int64_t Tensor::padded_size(size_t axis) const {
  const bool padded = layout == Layout::kChannelsLast && axis == 1;
  return round_up(shape[axis], padded ? kChannelAlignment : 1);
}

int64_t Tensor::padded_elements() const {
  const int64_t count = element_count(shape);
  return layout == Layout::kRowMajor || count == 0 ? count : count / shape[1] * padded_size(1);
}

std::vector<int64_t> Tensor::strides() const {
  if (layout == Layout::kRowMajor) return row_major_strides(shape);
  std::vector<int64_t> strides(shape.size());
  int64_t stride = 1;
  for (const size_t axis : memory_axes()) {
    strides[axis] = stride;
    stride *= padded_size(axis);
  }
  return strides;
}

bool Tensor::is_dense() const {
  return layout == Layout::kRowMajor ||
         (shape[1] % kChannelAlignment == 0 && element_count(std::span(shape).subspan(2)) == 1);
}

}  // namespace vulkite
