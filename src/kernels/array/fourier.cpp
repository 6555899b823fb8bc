#include "kernels/array/fourier.h"

#include <cmath>
#include <numbers>

#include "kernels/array/launch.h"

namespace vulkite {
namespace {

constexpr uint32_t kSpirv[] = {
#include "fourier.spv.inc"
};
constexpr Shader kShader{.name = "fourier", .spirv = kSpirv};

Array roots_of_unity(Program& program, int64_t length, bool inverse) {
  const double step = (inverse ? 2 : -2) * std::numbers::pi / static_cast<double>(length);
  const double scale = inverse ? 1 / static_cast<double>(length) : 1;
  std::vector<float> parts;
  for (int64_t index = 0; index < length; ++index) {
    const double angle = step * static_cast<double>(index);
    parts.push_back(static_cast<float>(scale * std::cos(angle)));
    parts.push_back(static_cast<float>(scale * std::sin(angle)));
  }
  return host_reals(program, {length, 2}, parts);
}

}  // namespace

Array fourier_transform(const Array& x, int64_t length, int64_t bins, bool inverse) {
  const size_t axis = x.axis(-2);
  const int64_t samples = std::min(x.shape[axis], length);
  Launch launch(*x.program, kShader, ElementType::kFloat32, spliced(x.shape, axis, 2, {bins, 2}));
  launch.read({x, roots_of_unity(*x.program, length, inverse)});
  launch.dispatch.add_parameters(
      {bins, length, samples, x.strides[axis], x.strides.back(), x.size(-1) == 2});
  Array starts = x;
  starts.shape = spliced(x.shape, axis, 2, {1, 1});
  launch.walk({starts});
  return launch.for_each_element(samples);
}

}  // namespace vulkite
