#include "kernels/array/extremes.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/array/launch.h"

namespace vulkite {
namespace {

constexpr uint32_t kExtremesSpirv[] = {
#include "extremes.spv.inc"
};
constexpr Shader kExtremesShader{.name = "extremes", .spirv = kExtremesSpirv};

constexpr int64_t kRowsPerLane = 16;

// Along the last axis, the best of each chunk of `listed`, or of all the elements.
Array best_of_chunks(const Array& x, const std::optional<Array>& listed, const Ranking& ranking,
                     int64_t count) {
  const int64_t threads = x.program->threads_up_to(256);
  const int64_t rows = listed.value_or(x).size(-1);
  const int64_t chunk_rows = 2 * kRowsPerLane * threads;
  const int64_t chunks = std::max<int64_t>(rows / chunk_rows, 1);
  const int64_t lanes = x.program->threads_up_to(std::clamp<int64_t>(rows / kRowsPerLane, 1, 256));
  const Array lines = at(x, -1, 0);
  Launch launch(*x.program, kExtremesShader, ElementType::kInt64,
                spliced(x.shape, x.rank() - 1, 1, {chunks * count}), threads);
  launch.read({x});
  if (listed) launch.read({*listed});
  launch.dispatch.set_constants(
      8, {ranking.least, ranking.last_of_equals, ranking.skips_nans, listed.has_value()});
  launch.dispatch.add_parameters(
      {lines.count() * chunks, chunks, chunk_rows, rows, x.strides.back(), lanes, count});
  launch.walk({lines});
  return launch.finish(ceil_div(lines.count() * chunks, threads / lanes),
                       16 * static_cast<double>(lines.count() * rows * count));
}

}  // namespace

Array find_extremes(const Array& x, size_t axis, const Ranking& ranking, int64_t count) {
  if (x.shape[axis] == 0) fail(ErrorCode::kInvalidArgument, "axis {} is empty", axis);
  const Array lines = move_axis(x, static_cast<int64_t>(axis), -1);
  Array best = best_of_chunks(lines, {}, ranking, count);
  while (best.size(-1) > count) best = best_of_chunks(lines, best, ranking, count);
  return move_axis(best, -1, static_cast<int64_t>(axis));
}

}  // namespace vulkite
