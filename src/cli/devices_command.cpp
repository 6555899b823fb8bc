#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/report.h"

namespace vulkite::cli {

void devices_command(bool json) {
  const DeviceList list = DeviceList::all();
  const auto devices = list.devices();
  const auto skipped = list.skipped();

  if (json) {
    Json report = {{"devices", Json::array()}, {"skipped", skipped}};
    for (const Device& device : devices) report["devices"].push_back(device_json(device));
    print_json(report);
    return;
  }
  for (const Device& device : devices) {
    fmt::print("{}\n  id      {}\n  kind    {}\n  driver  {}\n", device.name(), device.id(),
               kind_name(device), device.driver());
    if (device.api() != VULKITE_API_NONE) fmt::print("  api     {}\n", api_name(device));
    if (const auto other = device.through_directml(); other && other->id() != device.id()) {
      fmt::print("  also    {}, through DirectML, driver {}\n", other->id(), other->driver());
    }
    if (const uint64_t bytes = device.memory_bytes(); bytes > 0) {
      fmt::print("  memory  {:.1f} GiB\n", static_cast<double>(bytes) / 0x1p30);
    }
  }
  for (const std::string& reason : skipped) fmt::print("Skipped: {}\n", reason);
}

}  // namespace vulkite::cli
