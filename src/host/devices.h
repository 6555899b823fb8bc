#pragma once
// The devices that a model can run on, and the choice among them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vulkan/adapter.h"

namespace vulkite::host {

// A GPU, or the CPU.
struct ListedDevice {
  std::optional<Adapter> gpu;

  bool is_cpu() const { return !gpu; }
  const char* id() const { return gpu ? gpu->id.c_str() : "cpu"; }
  const char* name() const { return gpu ? gpu->name.c_str() : "CPU"; }
  bool has_id(std::string_view other) const { return other == id(); }
};

struct DeviceList {
  std::vector<ListedDevice> devices;  // best first
  std::vector<std::string> skipped;
};

// Starts Vulkan. The CPU is last.
DeviceList list_devices();

// Keeps the devices that answer `request`: "auto", "gpu", "npu", "cpu" or an id. Throws kNotFound,
// with the causes, if none does.
DeviceList choose_devices(DeviceList all, std::string_view request);

// The same among this machine's devices. Starts Vulkan only if the answer depends on it.
DeviceList find_devices(std::string_view request);

}  // namespace vulkite::host
