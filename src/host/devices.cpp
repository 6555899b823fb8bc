#include "host/devices.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/platform.h"
#include "host/directml_route.h"
#include "host/vulkan_route.h"
#include "vulkan/instance.h"

namespace vulkite::host {
namespace {

// Not tolower(), which follows the app's locale.
std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

auto rank_of(const ListedDevice& device) {
  static constexpr std::array<vulkite_device_kind, 5> kBestFirst{
      VULKITE_DEVICE_DISCRETE_GPU, VULKITE_DEVICE_INTEGRATED_GPU, VULKITE_DEVICE_OTHER_GPU,
      VULKITE_DEVICE_NPU, VULKITE_DEVICE_SOFTWARE_GPU};
  return std::ranges::find(kBestFirst, device.facts().kind) - kBestFirst.begin();
}

// Vulkan lets a driver give no LUID.
bool is_same_device(const Adapter& adapter, const DeviceFacts& facts) {
  if (adapter.luid) return adapter.luid == facts.luid;
  return adapter.vendor_id == facts.vendor_id && adapter.device_id == facts.device_id;
}

std::string_view without_prefix(std::string_view text) {
  return text.substr(text.starts_with(kDirectMlPrefix) ? kDirectMlPrefix.size() : 0);
}

bool answers(const ListedDevice& device, std::string_view request) {
  if (request == "auto" || without_prefix(device.id()) == request) return true;
  if (device.is_cpu() || request.empty() || request == "cpu") return false;
  const bool is_npu = device.facts().kind == VULKITE_DEVICE_NPU;
  if (request == "gpu" || request == "npu") return is_npu == (request == "npu");
  return lower_case(device.name()).contains(request);
}

[[noreturn]] void refuse(const DeviceList& all, std::string_view request) {
  const std::string lower = lower_case(request);
  const std::string causes = fmt::to_string(fmt::join(all.skipped, "; "));
  if (without_prefix(lower) == "npu") {
    fail(ErrorCode::kNotFound, "there is no NPU that DirectML can drive: {}",
         causes.empty() ? "Windows lists none" : causes);
  }
  if (lower == "gpu") fail(ErrorCode::kNotFound, "there is no usable Vulkan GPU: {}", causes);
  if (all.devices.empty()) {
    fail(ErrorCode::kNotFound, "there is no device that DirectML can drive: {}",
         causes.empty() ? "Windows lists none" : causes);
  }
  std::vector<std::string> known;
  known.reserve(all.devices.size());
  for (const ListedDevice& device : all.devices) {
    known.push_back(fmt::format("{} ({})", device.id(), device.name()));
  }
  fail(ErrorCode::kNotFound, "there is no device '{}'; expected auto, gpu, npu, {}{}{}", request,
       fmt::join(known, ", "), causes.empty() ? "" : "; ", causes);
}

// What DirectML lacks is no news to those who did not ask for it and have a GPU.
DeviceList merged_for_choice(bool keep_causes) {
  const AdapterList& vulkan = Instance::shared().adapters();
  DeviceList directml = kIsWindows ? directml_devices() : DeviceList{};
  if (!keep_causes && !vulkan.usable.empty()) directml.skipped.clear();
  return merge_devices(vulkan, std::move(directml));
}

}  // namespace

const DeviceFacts& ListedDevice::facts() const {
  // Never destroyed: an app may ask from its own static destructors.
  static const auto* const cpu = new DeviceFacts{"cpu", "CPU", "ONNX Runtime"};
  return route ? route->facts() : *cpu;
}

const char* ListedDevice::id() const { return facts().id.c_str(); }
const char* ListedDevice::name() const { return facts().name.c_str(); }

const Route& ListedDevice::require_route() const {
  if (!route) fail(ErrorCode::kInvalidArgument, "device is the CPU; expected a GPU");
  return *route;
}

void require_same_device(std::string_view what, const ListedDevice& found,
                         const ListedDevice& session) {
  if (session.has_id(found.id())) return;
  fail(ErrorCode::kInvalidArgument, "{} is on '{}' ({}); the session runs on '{}' ({})", what,
       found.name(), found.id(), session.name(), session.id());
}

DeviceList merge_devices(const AdapterList& vulkan, DeviceList directml) {
  DeviceList list{.skipped = vulkan.skipped};
  for (const Adapter& adapter : vulkan.usable) {
    const auto same = std::ranges::find_if(directml.devices, [&](const ListedDevice& device) {
      return is_same_device(adapter, device.facts());
    });
    std::optional<ListedDevice> through_directml;
    if (same != directml.devices.end()) {
      through_directml = *same;
      directml.devices.erase(same);
    }
    list.devices.push_back(vulkan_device(adapter, std::move(through_directml)));
  }
  list.devices.append_range(directml.devices);
  list.devices.emplace_back();
  std::ranges::stable_sort(list.devices, {}, rank_of);
  list.skipped.append_range(directml.skipped);
  return list;
}

DeviceList list_devices() { return merged_for_choice(true); }

DeviceList choose_devices(DeviceList all, std::string_view request, PowerPreference power) {
  const std::string lower = lower_case(request);
  const std::string_view wanted = without_prefix(lower);
  const auto is_unwanted = [&](const ListedDevice& device) { return !answers(device, wanted); };
  if (std::ranges::all_of(all.devices, is_unwanted)) refuse(all, request);
  std::erase_if(all.devices, is_unwanted);
  // What is left out is a step on the way only to a kind of device, not to a named one.
  if (lower != "auto" && lower != "gpu") all.skipped.clear();
  if (power == PowerPreference::kLow) {
    std::ranges::stable_partition(all.devices, [](const ListedDevice& device) {
      return device.facts().kind == VULKITE_DEVICE_INTEGRATED_GPU;
    });
  }
  return all;
}

DeviceList find_devices(std::string_view request, PowerPreference power) {
  std::string lower = lower_case(request);
  if (lower == "cpu") return {.devices = {{}}};
  if (lower == "directml") return find_devices("directml:auto", power);
  if (lower != "npu" && !lower.starts_with(kDirectMlPrefix)) {
    return choose_devices(merged_for_choice(false), request, power);
  }
  if (const auto adopted = find_adopted_device(lower)) return {.devices = {*adopted}};
  DeviceList directml = directml_devices();
  std::ranges::stable_sort(directml.devices, {}, rank_of);
  return choose_devices(std::move(directml), request, power);
}

}  // namespace vulkite::host
