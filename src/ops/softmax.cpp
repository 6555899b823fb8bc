// Softmax and its kin.

#include <array>

#include "kernels/array/extremes.h"
#include "kernels/array/fold.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using AlongAxis = Array (*)(const Array&, size_t axis);

Array log_softmax(const Array& x, size_t axis) {
  const Sizes axes{static_cast<int64_t>(axis)};
  const Array shifted = x - reduce(Function::kMax, x, axes);
  return shifted - apply(Function::kLog, {sum(apply(Function::kExp, {shifted}), axes)});
}

Array hardmax(const Array& x, size_t axis) {
  return equal(find_extremes(x, axis, {}), along(iota(*x.program, x.shape[axis]), axis, x.rank()));
}

// Before opset 13 these span every axis from `axis` on.
template <AlongAxis kFunction>
Arrays normalize(const Call& call) {
  const Array& x = call[0];
  const bool one_axis = call.node.since_version >= 13;
  const size_t axis = call.axis(one_axis ? -1 : 1);
  if (x.count() == 0) return {x};
  return {reshape(kFunction(one_axis ? x : merge_axes(x, axis, x.rank()), axis), x.shape)};
}

constexpr auto kSoftmaxOps = std::to_array<OpDef>({
    {"Hardmax", normalize<hardmax>},
    {"LogSoftmax", normalize<log_softmax>},
    {"Softmax", normalize<softmax>},
});

}  // namespace

std::span<const OpDef> softmax_ops() { return kSoftmaxOps; }

}  // namespace vulkite
