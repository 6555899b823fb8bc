#include "kernels/elementwise.h"

#include <fmt/format.h>

#include <array>

#include "base/arithmetic.h"

namespace vulkite {
namespace {

constexpr uint32_t kElementwiseSpirv[] = {
#include "elementwise.spv.inc"
};
constexpr Shader kElementwiseShader{.name = "elementwise", .spirv = kElementwiseSpirv};

constexpr size_t kMaxInputs = 3;
constexpr int64_t kElementsPerThread = 8;

struct Axis {
  int64_t size = 1;
  int64_t padded_size = 1;
  std::array<int64_t, kMaxInputs> strides{};
};

// The output's axes, innermost first, with those merged that every input also walks as one.
std::vector<Axis> merge_axes(std::span<const StridedTensor> inputs, const Tensor& output) {
  std::vector<Axis> axes;
  for (const size_t index : output.memory_axes()) {
    Axis axis{.size = output.shape[index], .padded_size = output.padded_size(index)};
    if (axis.padded_size == 1) continue;
    bool continues = !axes.empty() && axes.back().size == axes.back().padded_size;
    for (size_t input = 0; input < inputs.size(); ++input) {
      axis.strides[input] = inputs[input].strides[index];
      continues = continues && axis.strides[input] == axes.back().strides[input] * axes.back().size;
    }
    if (continues) {
      axes.back().size = axes.back().padded_size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
  if (axes.empty()) axes.emplace_back();
  return axes;
}

bool has_whole_quads(std::span<const Axis> axes, size_t input) {
  return axes[0].strides[input] == 1 && std::ranges::all_of(axes.subspan(1), [&](const Axis& axis) {
           return axis.strides[input] % 4 == 0;
         });
}

}  // namespace

StridedTensor broadcast(const Tensor& tensor, size_t rank) {
  std::vector<int64_t> strides = tensor.strides();
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (tensor.shape[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), rank - strides.size(), 0);
  return {.tensor = tensor, .strides = std::move(strides)};
}

void add_elementwise(Program& program, const Chain& chain, std::span<const StridedTensor> inputs,
                     const Tensor& output) {
  std::vector<Axis> axes = merge_axes(inputs, output);
  const bool ragged = axes.size() > 1 && axes[0].padded_size % 4 != 0;
  const int64_t threads = program.threads_up_to(128);
  Dispatch dispatch(kElementwiseShader, threads, output, inputs[0].tensor);
  uint32_t whole_quads = 0;
  for (size_t input = 0; input < inputs.size(); ++input) {
    if (!ragged && has_whole_quads(axes, input)) whole_quads |= 1U << input;
    if (input == 0) continue;
    dispatch.bindings.push_back(inputs[input].tensor.region);
    dispatch.set_constants(24 + input, {inputs[input].tensor.is_half()});
  }
  set_chain(dispatch, kEpilogueId, chain);
  dispatch.set_constants(21, {axes.size(), inputs.size(), whole_quads, ragged});
  dispatch.variant = fmt::format("{} steps, {} axes", chain.size(), axes.size());

  const int64_t elements = output.padded_elements();
  dispatch.add_parameters({elements, axes[0].size});
  axes.resize(kMaxRank);
  for (const Axis& axis : axes) dispatch.add_parameters({axis.padded_size});
  for (const Axis& axis : axes) {
    for (const int64_t stride : axis.strides) dispatch.add_parameters({stride});
  }
  dispatch.workload = {
      .workgroups = static_cast<double>(ceil_div(elements, threads * kElementsPerThread)),
      .flops = static_cast<double>(elements) * count_instructions(chain)};
  program.add(std::move(dispatch));
}

void add_copy(Program& program, const Tensor& input, const Tensor& output) {
  add_elementwise(program, {}, std::array{broadcast(input, input.shape.size())}, output);
}

}  // namespace vulkite
