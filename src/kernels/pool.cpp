#include "kernels/pool.h"

#include "base/arithmetic.h"

namespace vulkite {
namespace {

constexpr uint32_t kPoolSpirv[] = {
#include "pool.spv.inc"
};
constexpr Shader kPoolShader{.name = "pool", .spirv = kPoolSpirv};

}  // namespace

void add_pool(Program& program, Pooling pooling, const WindowShape& shape,
              const WindowExtent& extent, const Tensor& input, const Tensor& output) {
  const int64_t threads = program.threads_up_to(128);
  const int64_t quads = extent.output_pixels() * pixel_quads(shape.output_channels);
  Dispatch dispatch(kPoolShader, threads, output, input);
  set_window(dispatch, shape, extent);
  dispatch.set_constants(31, {pooling == Pooling::kMax, pooling == Pooling::kAverageWithPadding});
  dispatch.add_divisor(extent.output.x);
  dispatch.add_divisor(extent.output.y);
  dispatch.add_parameters({extent.input.x + extent.padding_before.x + extent.padding_after.x,
                           extent.input.y + extent.padding_before.y + extent.padding_after.y});
  dispatch.workload = {.workgroups = static_cast<double>(ceil_div(quads, threads)),
                       .flops = static_cast<double>(quads * 4 * shape.kernel.area())};
  program.add(std::move(dispatch));
}

}  // namespace vulkite
