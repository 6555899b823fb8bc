// Stands in for the Vulkan loader. It lists the real devices, and opens none.

#include <vulkan/vulkan_core.h>

#include <string_view>

#include "base/platform.h"
#include "real_loader.h"

namespace {

VkResult refuse(VkPhysicalDevice /*physical*/, const VkDeviceCreateInfo* /*info*/,
                const VkAllocationCallbacks* /*allocator*/, VkDevice* /*device*/) {
  return VK_ERROR_INITIALIZATION_FAILED;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): Vulkan sets these names
VULKITE_EXPORT PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* pName) {
  if (pName == std::string_view("vkCreateDevice"))
    return reinterpret_cast<PFN_vkVoidFunction>(refuse);
  return real_loader()(instance, pName);
}
// NOLINTEND(readability-identifier-naming)
