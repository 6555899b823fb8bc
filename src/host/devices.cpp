#include "host/devices.h"

#include <fmt/ranges.h>

#include <utility>

#include "base/error.h"
#include "vulkan/instance.h"

namespace vulkite::host {

DeviceList list_devices() {
  const AdapterList& adapters = Instance::shared().adapters();
  DeviceList list{.skipped = adapters.skipped};
  for (const Adapter& adapter : adapters.usable) list.devices.push_back({.gpu = adapter});
  list.devices.emplace_back();
  return list;
}

DeviceList choose_devices(DeviceList all, std::string_view request) {
  if (request == "auto") return all;
  if (request == "npu") {
    fail(ErrorCode::kNotFound, "there is no NPU: this build drives only Vulkan GPUs and the CPU");
  }
  if (request == "gpu") {
    std::erase_if(all.devices, [](const ListedDevice& device) { return device.is_cpu(); });
    if (all.devices.empty()) {
      fail(ErrorCode::kNotFound, "there is no usable Vulkan GPU: {}", fmt::join(all.skipped, "; "));
    }
    return all;
  }
  std::vector<std::string> known;
  for (ListedDevice& device : all.devices) {
    if (device.has_id(request)) return {.devices = {std::move(device)}};
    known.push_back(fmt::format("{} ({})", device.id(), device.name()));
  }
  fail(ErrorCode::kNotFound, "there is no device '{}'; expected auto, gpu, npu, {}{}{}", request,
       fmt::join(known, ", "), all.skipped.empty() ? "" : "; ", fmt::join(all.skipped, "; "));
}

DeviceList find_devices(std::string_view request) {
  const bool needs_vulkan = request != "cpu" && request != "npu";
  return choose_devices(needs_vulkan ? list_devices() : DeviceList{.devices = {{}}}, request);
}

}  // namespace vulkite::host
