#include "kernels/conv_direct.h"

#include <fmt/format.h>

#include "base/arithmetic.h"

namespace vulkite {
namespace {

constexpr uint32_t kConvDirectSpirv[] = {
#include "conv_direct.spv.inc"
};
constexpr Shader kConvDirectShader{.name = "conv_direct", .spirv = kConvDirectSpirv};

constexpr int64_t kConvDirectThreads = 128;  // the least that Vulkan allows

double count_workgroups(const ConvShape& shape, const WindowExtent& extent, int64_t strip) {
  return static_cast<double>(
      ceil_div(extent.images * extent.output.y * ceil_div(extent.output.x, strip) *
                   pixel_quads(shape.output_channels),
               kConvDirectThreads));
}

Workload count_work(const ConvJob& job, int64_t strip) {
  const ConvShape& shape = job.shape;
  const auto quad_bytes = static_cast<double>(4 * element_bytes(shape.type));
  const auto taps = static_cast<double>(shape.kernel.area() * shape.group_inputs());
  const auto loads = static_cast<double>(shape.kernel.y * shape.group_inputs() *
                                         ((strip - 1) * shape.stride.x + shape.kernel.x));
  const auto pixels = static_cast<double>(strip);
  const double instructions = 60 + loads * 12 + taps * (5 + 4 * pixels) +
                              pixels * (35 + 4 * count_instructions(job.epilogue));
  return {.workgroups = count_workgroups(shape, job.nominal, strip),
          .bytes = job.input_bytes() + job.output_bytes(),
          .threads = kConvDirectThreads,
          .registers = std::min(128.0, 24 + 2 * (loads + taps) + 4 * pixels),
          .instructions = instructions,
          .code = instructions,
          .near_bytes = kConvDirectThreads * (loads + taps) * quad_bytes,
          .far_bytes = kConvDirectThreads * (loads / 2 + pixels) * quad_bytes,
          .memory_waits = 1 + taps / 25};
}

}  // namespace

std::vector<Candidate<int64_t>> conv_direct_candidates(const Abilities& abilities,
                                                       const ConvJob& job) {
  std::vector<Candidate<int64_t>> candidates;
  for (const int64_t strip : {1, 2, 4}) {
    const Workload workload = count_work(job, strip);
    candidates.push_back({strip, workload, estimate_microseconds(workload, abilities)});
  }
  return candidates;
}

void add_conv_direct(Program& program, const ConvJob& job, const Candidate<int64_t>& chosen,
                     const Tensor& input, const Tensor& output) {
  const int64_t strip = chosen.variant;
  Dispatch dispatch = conv_dispatch(kConvDirectShader, kConvDirectThreads, job, input, output);
  dispatch.set_constants(31, {strip});
  dispatch.add_divisor(ceil_div(job.extent.output.x, strip));
  dispatch.add_divisor(job.extent.output.y);
  dispatch.workload = chosen.workload;
  dispatch.workload.workgroups = count_workgroups(job.shape, job.extent, strip);
  dispatch.workload.flops = job.flops();
  dispatch.variant = fmt::format("strip {}", strip);
  program.add(std::move(dispatch));
}

}  // namespace vulkite
