#include "kernels/array/suppress.h"

#include "kernels/array/launch.h"
#include "kernels/array/map.h"

namespace vulkite {
namespace {

constexpr uint32_t kSuppressSpirv[] = {
#include "suppress.spv.inc"
};
constexpr Shader kSuppressShader{.name = "suppress", .spirv = kSuppressSpirv};

constexpr int kKept = 2;

}  // namespace

Array suppress_overlaps(const Array& boxes, const Array& eligible, float greatest_overlap,
                        int64_t limit) {
  Launch launch(*boxes.program, kSuppressShader, ElementType::kInt32, eligible.shape);
  launch.read({dense(boxes), dense(eligible)});
  launch.dispatch.add_parameters({eligible.size(-1), limit, greatest_overlap});
  const int64_t lists = count_between(eligible.shape, 0, eligible.rank() - 1);
  return equal(
      launch.finish(lists, static_cast<double>(boxes.count()) * static_cast<double>(limit)), kKept);
}

}  // namespace vulkite
