#include "kernels/array/fourier.h"

#include <cmath>
#include <numbers>

#include "kernels/array/launch.h"

namespace vulkite {
namespace {

constexpr uint32_t kFourierSpirv[] = {
#include "fourier.spv.inc"
};
constexpr Shader kFourierShader{.name = "fourier", .spirv = kFourierSpirv};

Array roots_of_unity(Program& program, int64_t length, bool inverse) {
  const double step = (inverse ? 2 : -2) * std::numbers::pi / static_cast<double>(length);
  std::vector<float> parts;
  for (int64_t index = 0; index < length; ++index) {
    const double angle = step * static_cast<double>(index);
    parts.push_back(static_cast<float>(std::cos(angle)));
    parts.push_back(static_cast<float>(std::sin(angle)));
  }
  return host_reals(program, {length, 2}, parts);
}

// The factor of `rest` that the next pass takes: small, unless there are only large ones.
int64_t choose_radix(int64_t rest) {
  constexpr int64_t kUsualRadix = 16;
  if (rest <= 2 * kUsualRadix) return rest;
  for (int64_t radix = kUsualRadix; radix > 1; --radix) {
    if (rest % radix == 0) return radix;
  }
  for (int64_t radix = kUsualRadix + 1; radix * radix <= rest; ++radix) {
    if (rest % radix == 0) return radix;
  }
  return rest;
}

}  // namespace

Array fourier_transform(const Array& x, int64_t length, int64_t bins, bool inverse) {
  const size_t axis = x.axis(-2);
  const Array roots = roots_of_unity(*x.program, length, inverse);
  Array y = x;
  int64_t joined = 1;
  do {
    const int64_t radix = choose_radix(length / joined);
    const bool last = joined * radix == length;
    const int64_t count = last ? bins : length;
    const float scale = last && inverse ? 1 / static_cast<float>(length) : 1;
    Launch launch(*x.program, kFourierShader, ElementType::kFloat32,
                  spliced(x.shape, axis, 2, {count, 2}));
    launch.read({y, roots});
    launch.dispatch.add_parameters({count, length, std::min(y.shape[axis], length), y.strides[axis],
                                    y.strides.back(), y.size(-1) == 2, radix, joined, scale});
    y.shape = spliced(y.shape, axis, 2, {1, 1});
    launch.walk({y});
    y = launch.for_each_element(radix);
    joined *= radix;
  } while (joined < length);
  return y;
}

}  // namespace vulkite
