#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/report.h"

namespace vulkite::cli {

void devices_command(bool json) {
  vulkite_device_list* list = nullptr;
  check(vulkite_device_list_create(&list));
  const Owned<vulkite_device_list, vulkite_device_list_release> owned(list);
  const auto devices =
      collect<const vulkite_device*>(list, vulkite_device_list_count, vulkite_device_list_get);
  const auto skipped =
      collect<std::string>(list, vulkite_device_list_skipped_count, vulkite_device_list_skipped);

  if (json) {
    Json report = {{"devices", Json::array()}, {"skipped", skipped}};
    for (const vulkite_device* device : devices) report["devices"].push_back(device_json(device));
    print_json(report);
    return;
  }
  for (const vulkite_device* device : devices) {
    fmt::print("{}\n  id      {}\n  kind    {}\n  driver  {}\n", vulkite_device_name(device),
               vulkite_device_id(device), kind_name(device), vulkite_device_driver(device));
    if (const uint64_t bytes = vulkite_device_memory_bytes(device); bytes > 0) {
      fmt::print("  memory  {:.1f} GiB\n", static_cast<double>(bytes) / 0x1p30);
    }
  }
  for (const std::string& reason : skipped) fmt::print("Skipped: {}\n", reason);
}

}  // namespace vulkite::cli
