// Stands in for the Vulkan loader, and adds the one thing that lavapipe lacks for the tests of
// imports: timeline semaphores shared by file descriptor. The file holds a count.

#include <sys/mman.h>
#include <unistd.h>

#include "sharing_loader.h"

namespace {

void share(VkDevice device, VkSemaphore semaphore, int descriptor) {
  void* count = mmap(nullptr, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  mirror_semaphore(device, semaphore, static_cast<std::atomic<uint64_t>*>(count));
}

VkResult export_semaphore(VkDevice device, const VkSemaphoreGetFdInfoKHR* info, int* descriptor) {
  *descriptor = memfd_create("semaphore", 0);
  if (ftruncate(*descriptor, sizeof(uint64_t)) != 0) return VK_ERROR_TOO_MANY_OBJECTS;
  share(device, info->semaphore, *descriptor);
  return VK_SUCCESS;
}

VkResult import_semaphore(VkDevice device, const VkImportSemaphoreFdInfoKHR* info) {
  share(device, info->semaphore, info->fd);
  close(info->fd);
  return VK_SUCCESS;
}

VkResult create_semaphore(VkDevice device, const VkSemaphoreCreateInfo* info,
                          const VkAllocationCallbacks* allocator, VkSemaphore* semaphore) {
  VkSemaphoreCreateInfo plain = *info;
  const auto* first = static_cast<const VkBaseInStructure*>(info->pNext);
  if (first->sType == VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO) plain.pNext = first->pNext;
  return REAL(vkCreateSemaphore)(device, &plain, allocator, semaphore);
}

}  // namespace

const Additions& additions() {
  static const Additions& all =
      *new Additions{.extensions = {VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME},
                     .functions = {{"vkCreateSemaphore", any_function(create_semaphore)},
                                   {"vkGetSemaphoreFdKHR", any_function(export_semaphore)},
                                   {"vkImportSemaphoreFdKHR", any_function(import_semaphore)}}};
  return all;
}
