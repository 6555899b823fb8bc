// Stands in for vulkan-1.dll, and adds what Wine lacks: a LUID, and the import of shared handles.
// It refuses an import that breaks a rule of Vulkan's for its type of handle.

#include "shared_object.h"
#include "sharing_loader.h"

// clang-format off: after windows.h
#include <vulkan/vulkan_win32.h>
// clang-format on

#include <cstring>

namespace {

template <class Link>
Link* find_link(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<Link*>(const_cast<VkBaseInStructure*>(link));
}

SharedObject* open_object(HANDLE handle, vulkite_handle_type type) {
  SharedObject* object = SharedObject::of(handle);
  return object != nullptr && object->type == type && object->luid == kAdapterLuid ? object
                                                                                   : nullptr;
}

SharedObject* open_memory(HANDLE handle, VkExternalMemoryHandleTypeFlagBits type) {
  const std::map<VkExternalMemoryHandleTypeFlagBits, vulkite_handle_type> types{
      {VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE_BIT, VULKITE_HANDLE_D3D12_RESOURCE},
      {VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP_BIT, VULKITE_HANDLE_D3D12_HEAP},
      {VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT, VULKITE_HANDLE_OPAQUE_WIN32}};
  return open_object(handle, types.at(type));
}

void describe_device(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  REAL(vkGetPhysicalDeviceProperties2)(device, properties);
  if (auto* ids = find_link<VkPhysicalDeviceVulkan11Properties>(
          properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES)) {
    const LUID luid{.LowPart = static_cast<DWORD>(kAdapterLuid), .HighPart = kAdapterLuid >> 32U};
    std::memcpy(ids->deviceLUID, &luid, sizeof luid);
    ids->deviceLUIDValid = VK_TRUE;
  }
}

void describe_buffers(VkPhysicalDevice /*device*/, const VkPhysicalDeviceExternalBufferInfo* info,
                      VkExternalBufferProperties* properties) {
  auto& features = properties->externalMemoryProperties.externalMemoryFeatures;
  features = VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT;
  if (info->handleType == VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE_BIT) {
    features |= VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT;
  }
}

VkResult describe_handle(VkDevice /*device*/, VkExternalMemoryHandleTypeFlagBits type,
                         HANDLE handle, VkMemoryWin32HandlePropertiesKHR* properties) {
  if (type == VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT) return VK_ERROR_VALIDATION_FAILED;
  properties->memoryTypeBits = 1;
  return open_memory(handle, type) != nullptr ? VK_SUCCESS : VK_ERROR_INVALID_EXTERNAL_HANDLE;
}

// To the driver, shared memory is the host's.
constexpr auto kHostType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

VkResult create_buffer(VkDevice device, const VkBufferCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  const VkExternalMemoryBufferCreateInfo on_host{
      .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = kHostType};
  VkBufferCreateInfo changed = *info;
  if (find_link<void>(info->pNext, on_host.sType) != nullptr) changed.pNext = &on_host;
  return REAL(vkCreateBuffer)(device, &changed, allocator, buffer);
}

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  const auto* source = find_link<VkImportMemoryWin32HandleInfoKHR>(
      info->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR);
  if (source == nullptr) return REAL(vkAllocateMemory)(device, info, allocator, memory);
  SharedObject* object = open_memory(source->handle, source->handleType);
  if (object == nullptr) return VK_ERROR_INVALID_EXTERNAL_HANDLE;
  const auto* owner = find_link<VkMemoryDedicatedAllocateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO);
  const bool is_valid = object->type == VULKITE_HANDLE_D3D12_RESOURCE
                            ? owner != nullptr && owner->buffer != VK_NULL_HANDLE
                            : owner == nullptr && info->allocationSize == sizeof object->floats;
  if (!is_valid) return VK_ERROR_VALIDATION_FAILED;

  const VkImportMemoryHostPointerInfoEXT host{
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
      .handleType = kHostType,
      .pHostPointer = object->floats.data()};
  VkMemoryAllocateInfo changed = *info;
  changed.pNext = &host;
  changed.allocationSize = sizeof object->floats;
  return REAL(vkAllocateMemory)(device, &changed, allocator, memory);
}

VkResult import_fence(VkDevice device, const VkImportSemaphoreWin32HandleInfoKHR* info) {
  const bool is_fence = info->handleType == VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE_BIT;
  SharedObject* object = open_object(
      info->handle, is_fence ? VULKITE_HANDLE_D3D12_FENCE : VULKITE_HANDLE_OPAQUE_WIN32);
  if (object == nullptr) return VK_ERROR_INVALID_EXTERNAL_HANDLE;
  mirror_semaphore(device, info->semaphore, &object->count);
  return VK_SUCCESS;
}

}  // namespace

const Additions& additions() {
  static const Additions& all = *new Additions{
      .extensions = {VK_KHR_EXTERNAL_MEMORY_WIN32_EXTENSION_NAME,
                     VK_KHR_EXTERNAL_SEMAPHORE_WIN32_EXTENSION_NAME},
      .driver_extensions = {VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME},
      .functions = {{"vkGetPhysicalDeviceProperties2", any_function(describe_device)},
                    {"vkGetPhysicalDeviceExternalBufferProperties", any_function(describe_buffers)},
                    {"vkGetMemoryWin32HandlePropertiesKHR", any_function(describe_handle)},
                    {"vkCreateBuffer", any_function(create_buffer)},
                    {"vkAllocateMemory", any_function(allocate_memory)},
                    {"vkImportSemaphoreWin32HandleKHR", any_function(import_fence)}}};
  return all;
}
