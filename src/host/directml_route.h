#pragma once
// The route through DirectML. Away from Windows it has no devices, and the rest throws.

#include <filesystem>
#include <optional>
#include <string_view>

#include "host/route.h"

namespace vulkite::host {

DeviceList directml_devices();

// An app's own ID3D12Device and, unless null, its ID3D12CommandQueue.
ListedDevice adopt_d3d12_device(void* device, void* queue);
// Finds one by its id for as long as anything holds it.
std::optional<ListedDevice> find_adopted_device(std::string_view id);

// Each has a reference for the caller to release.
struct D3d12Objects {
  void* device = nullptr;
  void* queue = nullptr;
};
D3d12Objects share_d3d12_objects(const ListedDevice& device);

// The ID3D12Resource, borrowed. Null for a tensor that has none.
void* d3d12_resource_of(const Tensor& tensor);

void set_d3d12_folder(const std::filesystem::path& folder);

// Adds the route's libraries to a diagnosis. False if DirectML cannot run at all.
bool examine_directml(nlohmann::ordered_json& report);

}  // namespace vulkite::host
