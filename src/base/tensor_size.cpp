#include "base/tensor_size.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace vulkite {
namespace {

// More than any machine holds, and far from overflow.
constexpr size_t kMaxTensorBytes = size_t{1} << 48U;

}  // namespace

size_t checked_size_bytes(ElementType type, std::span<const int64_t> shape) {
  size_t bytes = element_bytes(type);
  if (bytes == 0) {
    fail(ErrorCode::kUnsupported, "tensors of {} are not supported", element_name(type));
  }
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    fail(ErrorCode::kInvalidArgument, "the shape {} has a negative size", shape);
  }
  if (std::ranges::contains(shape, 0)) return 0;
  for (const int64_t size : shape) {
    if (std::cmp_greater(size, kMaxTensorBytes / bytes)) {
      fail(ErrorCode::kOutOfMemory, "a tensor of shape {} is larger than any memory", shape);
    }
    bytes *= static_cast<size_t>(size);
  }
  return bytes;
}

}  // namespace vulkite
