// Resize, one axis at a time. The host lists which inputs each output reads, in fp32 as the CPU
// provider does, since rounding decides between neighbours.

#include <array>
#include <cmath>
#include <numeric>

#include "kernels/array/fold.h"
#include "kernels/array/gather.h"
#include "ops/cubic.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

struct AxisMap {
  int64_t input = 0;
  int64_t output = 0;
  float scale = 1;
  float roi_start = 0;
  float roi_end = 1;
};

std::string read_transform(const Call& call) {
  if (call.node.since_version < 11) return "asymmetric";
  return call.choice("coordinate_transformation_mode",
                     {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners",
                      "asymmetric", "tf_half_pixel_for_nn", "tf_crop_and_resize"});
}

// Where an output lies on the input's axis.
float source_of(const std::string& transform, const AxisMap& map, int64_t index) {
  const auto x = static_cast<float>(index);
  const auto input = static_cast<float>(map.input);
  const auto output = static_cast<float>(map.output);
  if (transform == "asymmetric") return x / map.scale;
  if (transform == "tf_half_pixel_for_nn") return (x + 0.5F) / map.scale;
  if (transform == "align_corners") return output > 1 ? x * (input - 1) / (output - 1) : 0;
  if (transform == "tf_crop_and_resize") {
    if (output <= 1) return 0.5F * (map.roi_start + map.roi_end) * (input - 1);
    return map.roi_start * (input - 1) +
           x * (map.roi_end - map.roi_start) * (input - 1) / (output - 1);
  }
  if (transform == "half_pixel_symmetric") {
    const float shift = input / 2 * (1 - output / (map.scale * input));
    return static_cast<float>(shift + (x + 0.5) / map.scale - 0.5);
  }
  return transform == "pytorch_half_pixel" && output <= 1 ? 0 : (x + 0.5F) / map.scale - 0.5F;
}

int64_t clamped_index(float position, const AxisMap& map) {
  return position > 0 ? std::min(static_cast<int64_t>(std::min(position, 0x1p62F)), map.input - 1)
                      : 0;
}

Array pick_nearest(const Call& call, const Array& x, size_t axis, const AxisMap& map,
                   std::span<const float> sources) {
  std::string rule =
      call.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
  if (call.node.since_version < 11) rule = map.scale < 1 ? "ceil" : "floor";
  Elements indices;
  for (const float source : sources) {
    const bool is_tie = std::abs(source - std::floor(source) - 0.5F) <= 1e-6F;
    const float rounded = rule.starts_with("round") && !is_tie ? std::round(source)
                          : rule.ends_with("ceil")             ? std::ceil(source)
                                                               : std::floor(source);
    indices.push_back(clamped_index(rounded, map));
  }
  return take(x, axis, host_list(call.program, std::move(indices), ElementType::kInt32));
}

float filter(bool cubic, float distance, float a) {
  if (!cubic) return std::max(1 - distance, 0.0F);
  return distance <= 1  ? cubic_within_one(distance, a)
         : distance < 2 ? cubic_within_two(distance, a)
                        : 0;
}

Array interpolate(const Call& call, const Array& x, size_t axis, const AxisMap& map,
                  std::span<const float> sources, bool cubic) {
  const float squeeze = call.flag("antialias") ? std::min(map.scale, 1.0F) : 1;
  const float a = call.real("cubic_coeff_a", -0.75F);
  const bool excludes_outside = call.flag("exclude_outside");
  const auto reach = static_cast<int64_t>(std::ceil((cubic ? 2.0F : 1.0F) / squeeze));
  Elements indices;
  std::vector<float> weights;
  for (const float source : sources) {
    for (int64_t tap = 1 - reach; tap <= reach; ++tap) {
      const float position = std::floor(source) + static_cast<float>(tap);
      const bool outside = position < 0 || position >= static_cast<float>(map.input);
      const float weight =
          outside && excludes_outside ? 0 : filter(cubic, std::abs(position - source) * squeeze, a);
      indices.push_back(weight != 0 ? clamped_index(position, map) : -1);
      weights.push_back(weight);
    }
    const auto own = std::span(weights).last(2 * reach);
    const float total = std::reduce(own.begin(), own.end());
    for (float& weight : own) weight /= total;
  }
  Sizes shape(x.rank(), 1);
  shape[axis] = map.output;
  shape.push_back(2 * reach);
  return blend(x, axis, host_array(call.program, ElementType::kInt32, shape, std::move(indices)),
               host_reals(call.program, shape, weights));
}

void fit_sizes(const Call& call, const Sizes& sizes, std::span<AxisMap* const> named) {
  require(sizes.size() == named.size(), "it does not have one size an axis");
  std::vector<float> scales;
  for (size_t index = 0; index < named.size(); ++index) {
    AxisMap& map = *named[index];
    require(map.input == 0 ? sizes[index] == 0 : sizes[index] > 0 && sizes[index] <= INT32_MAX,
            "an axis of {} cannot become one of {}", map.input, sizes[index]);
    map.output = sizes[index];
    if (map.input > 0) map.scale = static_cast<float>(map.output) / static_cast<float>(map.input);
    scales.push_back(map.scale);
  }
  const auto policy =
      call.choice("keep_aspect_ratio_policy", {"stretch", "not_larger", "not_smaller"});
  if (policy == "stretch") return;
  for (AxisMap* map : named) {
    map->scale = policy == "not_larger" ? std::ranges::min(scales) : std::ranges::max(scales);
    map->output = std::llround(map->scale * static_cast<float>(map->input));
  }
}

std::vector<AxisMap> map_axes(const Call& call, bool crops) {
  const Array& x = call[0];
  std::vector<AxisMap> maps;
  for (const int64_t size : x.shape) maps.push_back({.input = size, .output = size});
  std::vector<AxisMap*> named;
  for (const int64_t axis : call.node.attribute("axes", axes_between(0, x.rank()))) {
    named.push_back(&maps[x.axis(axis)]);
  }
  const auto scales =
      call.node.attribute("scales", call.reals(call.node.since_version < 11 ? 1 : 2));
  const Sizes sizes = call.has(3) ? call.integers(3) : Sizes{};
  require(scales.empty() != sizes.empty(), "it needs either scales or sizes");
  if (scales.empty()) fit_sizes(call, sizes, named);
  require(scales.empty() || scales.size() == named.size(), "it does not have one scale an axis");
  for (size_t index = 0; index < scales.size(); ++index) {
    const float output = scales[index] * static_cast<float>(named[index]->input);
    require(scales[index] > 0 && output < 0x1p31F, "it has the scale {}", scales[index]);
    named[index]->scale = scales[index];
    named[index]->output = static_cast<int64_t>(output);
  }
  if (!crops) return maps;
  const std::vector<float> roi = call.reals(1);
  require(roi.size() == 2 * named.size(), "its roi does not have two bounds an axis");
  for (size_t index = 0; index < named.size(); ++index) {
    named[index]->roi_start = roi[index];
    named[index]->roi_end = roi[named.size() + index];
  }
  return maps;
}

Array extrapolate(const Call& call, const Array& x, size_t axis, const AxisMap& map,
                  std::span<const float> sources) {
  Elements outside;
  for (const float source : sources) {
    outside.push_back(source < 0 || source > static_cast<float>(map.input - 1) ? 1 : 0);
  }
  return select(along(host_list(call.program, outside, ElementType::kBool), axis, x.rank()),
                call.real("extrapolation_value", 0), x);
}

Arrays resize(const Call& call) {
  const auto mode = call.choice("mode", {"nearest", "linear", "cubic"});
  const std::string transform = read_transform(call);
  const bool crops = transform == "tf_crop_and_resize";
  const std::vector<AxisMap> maps = map_axes(call, crops);
  Sizes shape(maps.size());
  std::ranges::transform(maps, shape.begin(), &AxisMap::output);
  Array x = call[0];
  if (element_count(shape) == 0) return {filled(call.program, x.type, shape, 0)};
  // As on the CPU provider, what keeps its size stays as it is, whatever the transform.
  if (shape == x.shape) return {x};
  for (size_t axis = 0; axis < maps.size(); ++axis) {
    const AxisMap& map = maps[axis];
    if (map.scale == 1 || (map.output == map.input && call.flag("antialias"))) continue;
    std::vector<float> sources(map.output);
    for (int64_t index = 0; index < map.output; ++index)
      sources[index] = source_of(transform, map, index);
    x = mode == "nearest" ? pick_nearest(call, x, axis, map, sources)
                          : interpolate(call, x, axis, map, sources, mode == "cubic");
    if (crops) x = extrapolate(call, x, axis, map, sources);
  }
  return {x};
}

void check_resize(const OnnxNode& node) {
  if (node.attribute<std::string>("mode", "nearest") != "nearest") check_floats(node);
}

constexpr auto kResizeOps = std::to_array<OpDef>({
    {.name = "Resize", .routine = resize, .check = check_resize},
    {.name = "Upsample", .routine = resize, .first_version = 7, .check = check_resize},
});

}  // namespace

std::span<const OpDef> resize_ops() { return kResizeOps; }

}  // namespace vulkite
