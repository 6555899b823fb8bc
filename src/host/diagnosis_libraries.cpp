#include "host/diagnosis_libraries.h"

#include <fmt/format.h>

#include "base/paths.h"
#include "base/shared_library.h"
#include "vulkan/instance.h"

namespace vulkite::host {
namespace {

using GetProcAddr = void* (*)(void* instance, const char* name);

// Vulkan 1.0 lacks the function that tells.
VulkanLibrary describe(void* get_proc_addr) {
  const auto ask = reinterpret_cast<int32_t (*)(uint32_t*)>(
      reinterpret_cast<GetProcAddr>(get_proc_addr)(nullptr, "vkEnumerateInstanceVersion"));
  uint32_t version = 1U << 22U;
  if (ask != nullptr) ask(&version);
  return {to_text(library_that_holds(get_proc_addr)), vulkan_version_text(version)};
}

}  // namespace

std::string vulkan_version_text(uint32_t version) {
  return fmt::format("{}.{}.{}", version >> 22U & 0x7FU, version >> 12U & 0x3FFU, version & 0xFFFU);
}

VulkanLibrary vulkan_loader() {
  return describe(SharedLibrary(kVulkanLoaderName).function<void*>("vkGetInstanceProcAddr"));
}

std::vector<VulkanLibrary> vulkan_drivers() {
  std::vector<VulkanLibrary> drivers;
  for (void* address : find_exports("vk_icdGetInstanceProcAddr")) {
    drivers.push_back(describe(address));
  }
  return drivers;
}

std::vector<VulkanLibrary> vulkan_layers() {
  std::vector<VulkanLibrary> layers;
  for (const void* address : find_exports("vkNegotiateLoaderLayerInterfaceVersion")) {
    layers.push_back({.path = to_text(library_that_holds(address))});
  }
  return layers;
}

}  // namespace vulkite::host
