#include "host/c_boundary.h"

namespace vulkite::host {

PowerPreference power_argument(vulkite_power_preference power) {
  if (power == VULKITE_POWER_LOW) return PowerPreference::kLow;
  if (power == VULKITE_POWER_HIGH_PERFORMANCE) return PowerPreference::kHighPerformance;
  fail(ErrorCode::kInvalidArgument, "power is {}, which is no vulkite_power_preference", power);
}

}  // namespace vulkite::host

using namespace vulkite::host;

vulkite_error* vulkite_device_list_create(vulkite_device_list** out_list) {
  return create(out_list, "out_list", [] { return std::make_shared<DeviceList>(list_devices()); });
}

vulkite_error* vulkite_device_list_select(const char* request, vulkite_power_preference power,
                                          vulkite_device_list** out_list) {
  return create(out_list, "out_list", [&] {
    return std::make_shared<DeviceList>(
        find_devices(not_null(request, "request"), power_argument(power)));
  });
}

void vulkite_device_list_release(vulkite_device_list* list) { release(list); }

size_t vulkite_device_list_count(const vulkite_device_list* list) {
  return ask(list, [](auto& self) { return self.devices.size(); });
}

const vulkite_device* vulkite_device_list_get(const vulkite_device_list* list, size_t index) {
  return lend<vulkite_device>(list, [&](auto& self) { return item_at(self.devices, index); });
}

size_t vulkite_device_list_skipped_count(const vulkite_device_list* list) {
  return ask(list, [](auto& self) { return self.skipped.size(); });
}

const char* vulkite_device_list_skipped(const vulkite_device_list* list, size_t index) {
  return ask(list, [&](auto& self) { return text_at(self.skipped, index); });
}

const char* vulkite_device_id(const vulkite_device* device) {
  return ask(device, [](auto& self) { return self.id(); });
}

const char* vulkite_device_name(const vulkite_device* device) {
  return ask(device, [](auto& self) { return self.name(); });
}

const char* vulkite_device_driver(const vulkite_device* device) {
  return ask(device, [](auto& self) { return self.facts().driver.c_str(); });
}

vulkite_device_kind vulkite_device_get_kind(const vulkite_device* device) {
  return ask(device, [](auto& self) { return self.facts().kind; });
}

vulkite_device_api vulkite_device_get_api(const vulkite_device* device) {
  return ask(device, [](auto& self) { return self.facts().api; });
}

const vulkite_device* vulkite_device_through_directml(const vulkite_device* device) {
  if (vulkite_device_get_api(device) == VULKITE_API_DIRECTML) return device;
  return lend<vulkite_device>(device, [](auto& self) {
    const auto& other = self.facts().through_directml;
    return other ? &*other : nullptr;
  });
}

uint64_t vulkite_device_memory_bytes(const vulkite_device* device) {
  return ask(device, [](auto& self) { return self.facts().memory_bytes; });
}

uint64_t vulkite_device_luid(const vulkite_device* device) {
  return ask(device, [](auto& self) { return self.facts().luid.value_or(0); });
}

vulkite_error* vulkite_device_open(const vulkite_device* device) {
  return guarded([&] {
    if (const auto self = argument(device, "device"); !self->is_cpu()) self->route->open();
  });
}

uint64_t vulkite_device_held_bytes(const vulkite_device* device) {
  return ask(device, [](auto& self) { return self.is_cpu() ? 0 : self.route->held_bytes(); });
}
