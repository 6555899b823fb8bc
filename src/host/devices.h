#pragma once
// The devices that a model can run on, and the choice among them.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vulkan/device.h"

namespace vulkite::host {

// A GPU, or the CPU.
struct ListedDevice {
  std::optional<Adapter> gpu;

  bool is_cpu() const { return !gpu; }
  const char* id() const { return gpu ? gpu->id.c_str() : "cpu"; }
  const char* name() const { return gpu ? gpu->name.c_str() : "CPU"; }
  bool has_id(std::string_view other) const { return other == id(); }

  // Throws for the CPU.
  std::shared_ptr<Device> open() const;
  uint64_t held_bytes() const;
};

struct DeviceList {
  std::vector<ListedDevice> devices;  // best first
  std::vector<std::string> skipped;
};

// Starts Vulkan. The CPU is last.
DeviceList list_devices();

enum class PowerPreference : uint8_t { kHighPerformance, kLow };

// Keeps the devices that answer `request`: "auto", "gpu", "npu", "cpu", an id or a part of a name,
// in any case. Throws kNotFound, with the causes, if none does.
DeviceList choose_devices(DeviceList all, std::string_view request, PowerPreference power);

// The same among this machine's devices. Starts Vulkan only if the answer depends on it.
DeviceList find_devices(std::string_view request, PowerPreference power);

}  // namespace vulkite::host
