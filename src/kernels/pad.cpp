#include "kernels/pad.h"

#include "base/arithmetic.h"

namespace vulkite {
namespace {

constexpr uint32_t kPadSpirv[] = {
#include "pad.spv.inc"
};
constexpr Shader kPadShader{.name = "pad", .spirv = kPadSpirv};

}  // namespace

void add_pad(Program& program, const Tensor& input, std::span<const int64_t> before, float fill,
             const Tensor& output) {
  const int64_t threads = program.threads_up_to(128);
  const std::vector<size_t> axes = output.memory_axes();
  const std::vector<int64_t> strides = input.strides();
  const int64_t elements = output.padded_elements();

  Dispatch dispatch(kPadShader, threads, output, input);
  dispatch.set_constants(3, {axes.size()});
  dispatch.add_parameters({elements, output.shape[axes[0]], fill});
  const auto add_by_axis = [&](const auto& value_of) {
    for (size_t slot = 0; slot < kMaxRank; ++slot) {
      dispatch.add_parameters({slot < axes.size() ? value_of(axes[slot]) : 0});
    }
  };
  add_by_axis([&](size_t axis) { return output.padded_size(axis); });
  add_by_axis([&](size_t axis) { return before[axis]; });
  add_by_axis([&](size_t axis) { return input.shape[axis]; });
  add_by_axis([&](size_t axis) { return strides[axis]; });
  dispatch.workload.workgroups = static_cast<double>(ceil_div(elements, threads * 4));
  program.add(std::move(dispatch));
}

}  // namespace vulkite
