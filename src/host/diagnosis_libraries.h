#pragma once
// The files behind Vulkan in this process.

#include <cstdint>
#include <string>
#include <vector>

namespace vulkite::host {

struct VulkanLibrary {
  std::string path;     // with links followed
  std::string version;  // of Vulkan, as the library itself gives it; empty for a layer
};

std::string vulkan_version_text(uint32_t version);

// Throws the system's reason if it cannot be loaded.
VulkanLibrary vulkan_loader();

// Those that the loader has loaded and kept.
std::vector<VulkanLibrary> vulkan_drivers();
std::vector<VulkanLibrary> vulkan_layers();

}  // namespace vulkite::host
