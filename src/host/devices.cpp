#include "host/devices.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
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

bool answers(const ListedDevice& device, std::string_view request) {
  if (request == "auto" || device.has_id(request)) return true;
  if (device.is_cpu() || request.empty() || request == "cpu" || request == "npu") return false;
  return request == "gpu" || lower_case(device.name()).contains(request);
}

[[noreturn]] void refuse(const DeviceList& all, std::string_view request) {
  if (lower_case(request) == "npu") {
    fail(ErrorCode::kNotFound, "there is no NPU: this build drives only Vulkan GPUs and the CPU");
  }
  if (lower_case(request) == "gpu") {
    fail(ErrorCode::kNotFound, "there is no usable Vulkan GPU: {}", fmt::join(all.skipped, "; "));
  }
  std::vector<std::string> known;
  known.reserve(all.devices.size());
  for (const ListedDevice& device : all.devices) {
    known.push_back(fmt::format("{} ({})", device.id(), device.name()));
  }
  fail(ErrorCode::kNotFound, "there is no device '{}'; expected auto, gpu, npu, {}{}{}", request,
       fmt::join(known, ", "), all.skipped.empty() ? "" : "; ", fmt::join(all.skipped, "; "));
}

}  // namespace

std::shared_ptr<Device> ListedDevice::open() const {
  if (!gpu) fail(ErrorCode::kInvalidArgument, "device is the CPU; expected a GPU");
  try {
    return Instance::shared().open(*gpu);
  } catch (const Error& cause) {
    fail(cause.code(), "Vulkan cannot open '{}': {}", name(), cause.what());
  }
}

uint64_t ListedDevice::held_bytes() const {
  const auto device = gpu ? Instance::shared().find_open(*gpu) : nullptr;
  return device ? device->held_bytes() : 0;
}

DeviceList list_devices() {
  const AdapterList& adapters = Instance::shared().adapters();
  DeviceList list{.skipped = adapters.skipped};
  for (const Adapter& adapter : adapters.usable) list.devices.push_back({.gpu = adapter});
  list.devices.emplace_back();
  return list;
}

DeviceList choose_devices(DeviceList all, std::string_view request, PowerPreference power) {
  const std::string lower = lower_case(request);
  const auto is_unwanted = [&](const ListedDevice& device) { return !answers(device, lower); };
  if (std::ranges::all_of(all.devices, is_unwanted)) refuse(all, request);
  std::erase_if(all.devices, is_unwanted);
  // What is left out is a step on the way only to a kind of device, not to a named one.
  if (lower != "auto" && lower != "gpu") all.skipped.clear();
  if (power == PowerPreference::kLow) {
    std::ranges::stable_partition(all.devices, [](const ListedDevice& device) {
      return device.gpu && device.gpu->kind == AdapterKind::kIntegrated;
    });
  }
  return all;
}

DeviceList find_devices(std::string_view request, PowerPreference power) {
  const bool needs_vulkan = lower_case(request) != "cpu" && lower_case(request) != "npu";
  return choose_devices(needs_vulkan ? list_devices() : DeviceList{.devices = {{}}}, request,
                        power);
}

}  // namespace vulkite::host
