// Fourier transforms. The last axis has a real part, and perhaps an imaginary one.

#include "kernels/array/fourier.h"

#include <array>

#include "ops/op_def.h"

namespace vulkite {
namespace {

constexpr int64_t kMaxLength = int64_t{1} << 27U;

Array transform(const Array& x, int64_t length, bool one_sided, bool inverse) {
  require(x.size(-1) == 1 || x.size(-1) == 2, "its last axis has {} parts", x.size(-1));
  require(length > 0 && length <= kMaxLength, "its length is {}", length);
  if (!one_sided || !inverse) {
    return fourier_transform(x, length, one_sided ? length / 2 + 1 : length, inverse);
  }
  // Each bin stands for its mirror image too, unless it is its own.
  const Array half = slice(x, -2, 0, std::min(x.size(-2), length / 2 + 1));
  const Array bins = along(iota(*x.program, half.size(-2)), 0, 2);
  const Array whole = select(equal(bins, 0) | equal(bins * 2, length), half, half * 2);
  return slice(fourier_transform(whole, length, length, true), -1, 0, 1);
}

Arrays dft(const Call& call) {
  const Array& x = call[0];
  const size_t axis = x.axis(
      call.has(2) ? call.integer(2) : call.integer("axis", call.node.since_version < 20 ? 1 : -2));
  require(axis + 1 < x.rank(), "its axis is that of the parts");
  const bool one_sided = call.flag("onesided");
  const bool inverse = call.flag("inverse");
  const int64_t usual_length = one_sided && inverse ? 2 * (x.shape[axis] - 1) : x.shape[axis];
  const int64_t length = call.has(1) ? call.integer(1) : usual_length;
  return {move_axis(transform(move_axis(x, axis, -2), length, one_sided, inverse), -2, axis)};
}

Arrays stft(const Call& call) {
  const Array x = call[0].rank() == 2 ? unsqueeze(call[0], 2) : call[0];
  require_shape(x, {-1, -1, -1}, "its signal");
  const int64_t hop = call.integer(1);
  const int64_t length = call.has(3) ? call.integer(3) : call.has(2) ? call[2].count() : x.size(1);
  require(hop > 0 && length > 0 && length <= x.size(1),
          "frames of {}, {} apart, do not fit a signal of {}", length, hop, x.size(1));
  Array frames = slice(x, 1, 0, (x.size(1) - length) / hop + 1, hop);
  frames.shape = spliced(frames.shape, 2, 0, {length});
  frames.strides = spliced(frames.strides, 2, 0, {x.strides[1]});
  if (call.has(2)) {
    require_shape(call[2], {length}, "its window");
    frames = frames * along(call[2], 0, 2);
  }
  return {transform(frames, length, call.flag("onesided", true), false)};
}

constexpr auto kFourierOps = std::to_array<OpDef>({{"DFT", dft}, {"STFT", stft}});

}  // namespace

std::span<const OpDef> fourier_ops() { return kFourierOps; }

}  // namespace vulkite
