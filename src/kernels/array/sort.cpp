#include "kernels/array/sort.h"

#include "kernels/array/launch.h"
#include "kernels/array/map.h"

namespace vulkite {
namespace {

constexpr uint32_t kSortSpirv[] = {
#include "merge.spv.inc"
};
constexpr Shader kSortShader{.name = "merge", .spirv = kSortSpirv};

}  // namespace

Array sorted_order(const Array& keys, bool descending) {
  return sorted_order_of_rows(unsqueeze(keys, -1), descending);
}

Array sorted_order_of_rows(const Array& keys, bool descending) {
  const int64_t count = keys.size(-2);
  const Array packed = dense(keys);
  Array order =
      dense(broadcast_to(iota(*keys.program, count), spliced(keys.shape, keys.rank() - 1, 1, {})));
  for (int64_t run = 1; run < count; run *= 2) {
    Launch launch(*keys.program, kSortShader, order.type, order.shape);
    launch.read({packed, order});
    launch.dispatch.add_parameters({count, keys.size(-1), run, descending});
    order = launch.for_each_element(kSearchSteps);
  }
  return order;
}

}  // namespace vulkite
