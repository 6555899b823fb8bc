#include "vulkan/api.h"

#include "base/error.h"

namespace vulkite {

void check(VkResult result, std::string_view call) {
  if (result >= VK_SUCCESS) return;
  const std::string name = vk::to_string(static_cast<vk::Result>(result));
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      fail(ErrorCode::kOutOfMemory, "Vulkan ran out of memory in {} ({})", call, name);
    case VK_ERROR_DEVICE_LOST:
      fail(ErrorCode::kDeviceLost, "the Vulkan device was lost in {}; open a new session", call);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      fail(ErrorCode::kNotFound, "no Vulkan driver is installed ({} gave {})", call, name);
    default:
      fail(ErrorCode::kInternal, "Vulkan's {} failed with {}", call, name);
  }
}

}  // namespace vulkite
