#pragma once
// The part of an import that differs by system.

#include <array>

#include "base/platform.h"
#include "vulkan/context.h"
#include "vulkan/handle.h"

namespace vulkite {

inline constexpr const char* kMemoryImportExtension =
    kIsWindows ? "VK_KHR_external_memory_win32" : VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
inline constexpr const char* kSemaphoreImportExtension =
    kIsWindows ? "VK_KHR_external_semaphore_win32" : VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;

struct HandleKind {
  HandleType type;
  const char* name;
  bool on_windows = true;
  VkExternalMemoryHandleTypeFlagBits memory{};        // 0 if it is never memory
  VkExternalSemaphoreHandleTypeFlagBits semaphore{};  // likewise
  bool dedicated = false;                             // the memory belongs to one buffer
};

// In the order of HandleType.
inline constexpr std::array<HandleKind, 5> kHandleKinds{{
    {.type = HandleType::kOpaqueFd,
     .name = "a file descriptor",
     .on_windows = false,
     .memory = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
     .semaphore = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT},
    {.type = HandleType::kD3D12Resource,
     .name = "a shared D3D12 resource",
     .memory = VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE_BIT,
     .dedicated = true},
    {.type = HandleType::kD3D12Fence,
     .name = "a shared D3D12 fence",
     .semaphore = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE_BIT},
    {.type = HandleType::kD3D12Heap,
     .name = "a shared D3D12 heap",
     .memory = VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP_BIT},
    {.type = HandleType::kOpaqueWin32,
     .name = "an opaque Windows handle",
     .memory = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT,
     .semaphore = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_BIT},
}};

inline const HandleKind& kind_of(const ExternalHandle& handle) {
  return kHandleKinds.at(static_cast<size_t>(handle.type) - 1);
}

// The handle stays the app's. Each throws if it is not open.

// Clears the bits of the memory types that the handle cannot be imported as.
VkResult narrow_memory_types(const Device::Context& context, const ExternalHandle& handle,
                             uint32_t& type_bits);
VkResult import_memory(const Device::Context& context, const ExternalHandle& handle,
                       VkMemoryAllocateInfo info, VkDeviceMemory& memory);
VkResult import_semaphore(const Device::Context& context, const ExternalHandle& handle,
                          VkSemaphore semaphore);

}  // namespace vulkite
