#include "kernels/array/layer_norm.h"

#include <fmt/format.h>

#include "base/arithmetic.h"
#include "kernels/array/map.h"

namespace vulkite {
namespace {

constexpr uint32_t kLayerNormSpirv[] = {
#include "layer_norm.spv.inc"
};
constexpr Shader kLayerNormShader{.name = "layer_norm", .spirv = kLayerNormSpirv};

constexpr int64_t kUsualThreadQuads = 4;
constexpr int64_t kMaxThreadQuads = 16;

}  // namespace

std::optional<Array> fused_layer_norm(const Array& x, const LayerNorm& norm) {
  const Sizes row = spliced(x.shape, 0, norm.first_axis, {});
  const int64_t width = element_count(row);
  if (x.count() == 0 || width % 4 != 0 || norm.gain.shape != row ||
      (norm.shift && norm.shift->shape != row)) {
    return {};
  }
  Program& program = *x.program;
  const auto wanted = std::bit_ceil(static_cast<uint64_t>(ceil_div(width, 4 * kUsualThreadQuads)));
  const int64_t lanes =
      program.threads_up_to(std::clamp<int64_t>(static_cast<int64_t>(wanted), 4, 256));
  if (width > 4 * kMaxThreadQuads * lanes) return {};

  const int64_t threads = std::max<int64_t>(lanes, 64);
  const int64_t rows = x.count() / width;
  const Tensor gain = to_tensor(norm.gain);
  const Tensor shift = norm.shift ? to_tensor(*norm.shift) : gain;
  const Tensor skip = norm.skip ? to_tensor(*norm.skip) : gain;
  const Tensor output = program.add_tensor(norm.output_type, Layout::kRowMajor, x.shape);
  Dispatch dispatch(kLayerNormShader, threads, output, to_tensor(x));
  dispatch.bindings.insert(dispatch.bindings.end(), {gain.region, shift.region, skip.region});
  dispatch.set_constants(3, {width / 4, lanes, norm.centres, norm.shift.has_value(), gain.is_half(),
                             shift.is_half(), norm.skip.has_value(), skip.is_half()});
  dispatch.add_parameters({rows, norm.epsilon});
  dispatch.workload = {.workgroups = static_cast<double>(ceil_div(rows, threads / lanes)),
                       .flops = 8 * static_cast<double>(x.count())};
  dispatch.variant = fmt::format("{} threads a row", lanes);
  program.add(std::move(dispatch));
  return Array(program, output);
}

}  // namespace vulkite
