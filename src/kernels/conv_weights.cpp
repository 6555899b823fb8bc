#include "kernels/conv_weights.h"

#include <cstring>

#include "base/arithmetic.h"
#include "kernels/product.h"

namespace vulkite {
namespace {

// Every packed weight is at by_output[output channel] + by_input[input channel, tap].
struct Places {
  std::vector<int64_t> by_output;
  std::vector<int64_t> by_input;
  int64_t elements = 0;
};

template <class ByOutput, class ByInput>
Places tabulate(const ConvShape& shape, int64_t elements, const ByOutput& by_output,
                const ByInput& by_input) {
  Places places{.elements = elements};
  for (int64_t output = 0; output < shape.output_channels; ++output) {
    places.by_output.push_back(by_output(output));
  }
  for (int64_t channel = 0; channel < shape.group_inputs(); ++channel) {
    for (int64_t tap = 0; tap < shape.kernel.area(); ++tap) {
      places.by_input.push_back(by_input(channel, tap));
    }
  }
  return places;
}

Places direct_places(const ConvShape& shape) {
  const int64_t line = round_up(shape.output_channels, 16);
  return tabulate(
      shape, shape.kernel.area() * shape.group_inputs() * line,
      [](int64_t output) { return output; },
      [&](int64_t channel, int64_t tap) { return (tap * shape.group_inputs() + channel) * line; });
}

// [group][N fragment][K fragment][fragment].
Places product_places(const ConvShape& shape, const Fragment& fragment) {
  const int64_t depth = round_up(shape.patch_elements(), fragment.k);
  const int64_t group_elements = round_up(shape.group_outputs(), 16) * depth;
  return tabulate(
      shape, shape.groups * group_elements,
      [&](int64_t output) {
        const int64_t n = output % shape.group_outputs();
        return output / shape.group_outputs() * group_elements +
               n / fragment.n * fragment.n * depth + fragment.n_place(n % fragment.n);
      },
      [&](int64_t channel, int64_t tap) {
        const int64_t k = shape.planar_input ? channel * shape.kernel.area() + tap
                                             : tap * round_up(shape.group_inputs(), 8) + channel;
        return k / fragment.k * fragment.k * fragment.n + fragment.k_place(k % fragment.k);
      });
}

template <class Convert>
void scatter(const ConvWeights& weights, const Places& places, const Convert& convert,
             std::byte* packed) {
  const size_t outputs = places.by_output.size();
  const size_t inputs = places.by_input.size();
  for (size_t output = 0; output < outputs; ++output) {
    for (size_t input = 0; input < inputs; ++input) {
      const size_t from = weights.transposed ? input * outputs + output : output * inputs + input;
      const auto value = convert(weights.values.real(from) * weights.scale[output]);
      const auto to = static_cast<size_t>(places.by_output[output] + places.by_input[input]);
      std::memcpy(packed + to * sizeof value, &value, sizeof value);
    }
  }
}

}  // namespace

std::vector<std::byte> pack_conv_weights(const ConvShape& shape, const ConvWeights& weights,
                                         const Abilities& abilities) {
  const Places places = shape.is_product()
                            ? product_places(shape, Fragment::choose(abilities, shape.type))
                            : direct_places(shape);
  const size_t bias_bytes = round_up(weights.bias.size(), 16) * sizeof(float);
  const size_t weight_bytes = static_cast<size_t>(places.elements) * element_bytes(shape.type);
  std::vector<std::byte> packed(round_up<size_t>(bias_bytes + weight_bytes, kTensorAlignmentBytes));
  std::ranges::copy(std::as_bytes(std::span(weights.bias)), packed.begin());
  if (shape.type == ElementType::kFloat16) {
    scatter(weights, places, [](float value) { return float_to_half(value); }, &packed[bias_bytes]);
  } else {
    scatter(weights, places, std::identity{}, &packed[bias_bytes]);
  }
  return packed;
}

}  // namespace vulkite
