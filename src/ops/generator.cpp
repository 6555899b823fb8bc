// Operators that make a tensor from a few numbers.

#include <array>
#include <cmath>
#include <numbers>

#include "ops/op_def.h"
#include "ops/sequences.h"

namespace vulkite {
namespace {

Arrays constant_of_shape(const Call& call) {
  const auto value = call.node.attribute(
      "value", OnnxTensor{ElementType::kFloat32, std::vector<std::byte>(sizeof(float))});
  const Elements elements = unpack_elements(value.type, value.bytes);
  require(elements.size() == 1, "its value is not a scalar");
  return {filled(call.program, value.type, call.integers(0), {value.type, elements[0]})};
}

// As a double, since the count of a wrong range may be anything.
double count_range(const Call& call) {
  const int64_t start = read(call.scalar(0))[0];
  const int64_t limit = read(call.scalar(1))[0];
  const int64_t delta = read(call.scalar(2))[0];
  const bool real = is_float(call[0].type);
  require(real ? to_real(delta) != 0 : delta != 0, "its delta is 0");
  if (real) return std::ceil((double{to_real(limit)} - to_real(start)) / to_real(delta));
  if (start == limit || (start < limit) != (delta > 0)) return 0;
  const auto distance = [](int64_t a, int64_t b) {
    return static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
  };
  const uint64_t steps = (distance(start, limit) - 1) / distance(delta, 0);
  return static_cast<double>(steps) + 1;
}

Arrays range(const Call& call) {
  const double count = count_range(call);
  require(count <= INT32_MAX, "it would have {} elements", count);
  const Array steps = iota(call.program, static_cast<int64_t>(std::max(count, 0.0)));
  return {call.scalar(2) * steps + call.scalar(0)};
}

Arrays eye_like(const Call& call) {
  require_shape(call[0], {-1, -1}, "its input");
  return {equal(number_diagonals(call.program, call[0].size(0), call[0].size(1)),
                call.integer("k", 0))};
}

// a0 - a1 cos(t) + a2 cos(2 t), over one period.
Arrays cosine_window(const Call& call, double a0, double a1, double a2) {
  const int64_t size = call.integer(0);
  const auto period = static_cast<double>(call.flag("periodic", true) ? size : size - 1);
  const Array angles = iota(call.program, size) * (2 * std::numbers::pi / period);
  return {a0 - a1 * apply(Function::kCos, {angles}) + a2 * apply(Function::kCos, {angles * 2})};
}

Arrays blackman_window(const Call& call) { return cosine_window(call, 0.42, 0.5, 0.08); }
Arrays hamming_window(const Call& call) { return cosine_window(call, 25.0 / 46, 21.0 / 46, 0); }
Arrays hann_window(const Call& call) { return cosine_window(call, 0.5, 0.5, 0); }

constexpr auto kGeneratorOps = std::to_array<OpDef>({
    {"BlackmanWindow", blackman_window},
    {"ConstantOfShape", constant_of_shape},
    {"EyeLike", eye_like},
    {"HammingWindow", hamming_window},
    {"HannWindow", hann_window},
    {"Range", range},
});

}  // namespace

std::span<const OpDef> generator_ops() { return kGeneratorOps; }

}  // namespace vulkite
