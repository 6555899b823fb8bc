#pragma once
// The devices that a model can run on, and the choice among them.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vulkan/adapter.h"
#include "vulkite/vulkite.h"

namespace vulkite::host {

class Route;
struct DeviceFacts;

// A GPU or an NPU by one route, or the CPU.
struct ListedDevice {
  std::shared_ptr<const Route> route;  // null for the CPU

  const DeviceFacts& facts() const;
  bool is_cpu() const { return !route; }
  const char* id() const;
  const char* name() const;
  bool has_id(std::string_view other) const { return other == id(); }

  // Throws for the CPU.
  const Route& require_route() const;
};

struct DeviceFacts {
  std::string id;
  std::string name;
  std::string driver;
  vulkite_device_kind kind = VULKITE_DEVICE_CPU;
  vulkite_device_api api = VULKITE_API_NONE;
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  uint64_t memory_bytes = 0;
  std::optional<uint64_t> luid;
  std::optional<ListedDevice> through_directml;  // of a GPU that Vulkan drives too
};

struct DeviceList {
  std::vector<ListedDevice> devices;  // best first
  std::vector<std::string> skipped;
};

// Starts every id of a device that DirectML drives.
inline constexpr std::string_view kDirectMlPrefix = "directml:";

// Throws unless `what`, which is on `found`, is on the session's device by the session's route.
void require_same_device(std::string_view what, const ListedDevice& found,
                         const ListedDevice& session);

// Lists each device once, by Vulkan where that can drive it. The CPU is last.
DeviceList merge_devices(const AdapterList& vulkan, DeviceList directml);

// The same for this machine. Starts Vulkan.
DeviceList list_devices();

enum class PowerPreference : uint8_t { kHighPerformance, kLow };

// Keeps the devices that answer `request`: "auto", "gpu", "npu", "cpu", an id or a part of a name,
// in any case. Throws kNotFound, with the causes, if none does.
DeviceList choose_devices(DeviceList all, std::string_view request, PowerPreference power);

// The same among this machine's devices, or after kDirectMlPrefix among DirectML's. Starts Vulkan
// only if the answer depends on it.
DeviceList find_devices(std::string_view request, PowerPreference power);

}  // namespace vulkite::host
