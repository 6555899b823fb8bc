#include "vulkan/handle_import.h"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "base/error.h"

namespace vulkite {
namespace {

// A successful import takes over its descriptor, so it gets a copy of the app's.
template <class Import>
VkResult import_copy(intptr_t descriptor, const Import& import) {
  const int original = std::in_range<int>(descriptor) ? static_cast<int>(descriptor) : -1;
  const int copy = fcntl(original, F_DUPFD_CLOEXEC, 0);  // NOLINT(*-vararg)
  if (copy < 0) {
    fail(ErrorCode::kInvalidArgument, "the handle {} is no open file descriptor: {}", descriptor,
         std::generic_category().message(errno));
  }
  const VkResult result = import(copy);
  if (result != VK_SUCCESS) close(copy);
  return result;
}

}  // namespace

// An opaque handle cannot be asked.
VkResult narrow_memory_types(const Device::Context& /*context*/, const ExternalHandle& /*handle*/,
                             uint32_t& /*type_bits*/) {
  return VK_SUCCESS;
}

VkResult import_memory(const Device::Context& context, const ExternalHandle& handle,
                       VkMemoryAllocateInfo info, VkDeviceMemory& memory) {
  return import_copy(handle.value, [&](int copy) {
    VkImportMemoryFdInfoKHR source{.sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR,
                                   .handleType = kind_of(handle).memory,
                                   .fd = copy};
    extend(info, source);
    return context.vk.vkAllocateMemory(context.device.get(), &info, nullptr, &memory);
  });
}

VkResult import_semaphore(const Device::Context& context, const ExternalHandle& handle,
                          VkSemaphore semaphore) {
  return import_copy(handle.value, [&](int copy) {
    const VkImportSemaphoreFdInfoKHR info{.sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
                                          .semaphore = semaphore,
                                          .handleType = kind_of(handle).semaphore,
                                          .fd = copy};
    return context.vk.vkImportSemaphoreFdKHR(context.device.get(), &info);
  });
}

}  // namespace vulkite
