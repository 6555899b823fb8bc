#include "kernels/lane_order.h"

#include <map>
#include <mutex>
#include <numeric>

#include "base/half.h"
#include "kernels/product.h"
#include "vulkan/recording.h"

namespace vulkite {
namespace {

constexpr uint32_t kLaneOrderSpirv[] = {
#include "lane_order.spv.inc"
};
constexpr Shader kLaneOrderShader{
    .name = "lane_order", .spirv = kLaneOrderSpirv, .uses_matrix_units = true};

constexpr int64_t kLaneElements = 8;  // 16 bytes
constexpr size_t kMaxElements = kMaxMatrixSize * kMaxMatrixSize;

// The identity times weights that are their own places gives [k][n]: the place of that weight.
std::array<float, kMaxElements> read_places(const std::shared_ptr<Device>& device,
                                            const Fragment& fragment) {
  std::array<float, kMaxElements> product{};
  std::array<uint16_t, kMaxElements> identity{};
  std::array<uint16_t, kMaxElements> weights{};
  for (int64_t k = 0; k < fragment.k; ++k) identity[k * fragment.k + k] = float_to_half(1);
  for (size_t place = 0; place < kMaxElements; ++place) {
    weights[place] = float_to_half(static_cast<float>(place));
  }

  Dispatch dispatch(kLaneOrderShader, fragment.lanes, {}, {});
  set_fragment(dispatch, fragment, 1);
  const PipelineSet pipelines = get_pipelines(*device, std::span(&dispatch.pipeline, 1));
  Buffer buffer(device, kBindingCount * sizeof product);
  buffer.upload(0, std::as_bytes(std::span(product)));
  buffer.upload(sizeof product, std::as_bytes(std::span(identity)));
  buffer.upload(2 * sizeof product, std::as_bytes(std::span(weights)));
  Recording recording(device, {{.pipeline = pipelines.pipelines[0], .workgroups = 1, .bytes = 1}},
                      {});
  for (uint32_t binding = 0; binding < kBindingCount; ++binding) {
    recording.bind(0, binding, {&buffer, binding * sizeof product}, sizeof product);
  }
  recording.submit({});
  buffer.download(0, std::as_writable_bytes(std::span(product)));
  return product;
}

std::optional<LaneOrder> find_lane_order(const std::shared_ptr<Device>& device) {
  Fragment fragment = Fragment::choose(device->abilities(), ElementType::kFloat16);
  const int64_t elements = fragment.k * fragment.n;
  if (elements != kLaneElements * fragment.lanes || fragment.m < fragment.k) return {};
  fragment.lane_order.emplace();
  const auto places = read_places(device, fragment);

  std::vector<float> every_place(elements);
  std::ranges::iota(every_place, 0);
  if (!std::is_permutation(every_place.begin(), every_place.end(), places.begin())) return {};
  LaneOrder order{};
  for (int64_t k = 0; k < fragment.k; ++k) {
    for (int64_t n = 0; n < fragment.n; ++n) {
      if (places[k * fragment.n + n] != places[k * fragment.n] + places[n]) return {};
      order.by_k[k] = static_cast<uint8_t>(places[k * fragment.n]);
      order.by_n[n] = static_cast<uint8_t>(places[n]);
    }
  }
  return order;
}

}  // namespace

Abilities with_lane_order(const std::shared_ptr<Device>& device, Abilities abilities) {
  if (!abilities.matrix || !abilities.matrix_lanes) return abilities;
  static std::mutex mutex;
  static std::map<std::string, std::optional<LaneOrder>> by_device;
  const std::scoped_lock lock(mutex);
  const std::string& id = device->adapter().id;
  if (!by_device.contains(id)) by_device.emplace(id, find_lane_order(device));
  abilities.lane_order = by_device.at(id);
  return abilities;
}

}  // namespace vulkite
