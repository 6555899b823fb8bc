#include "vulkan/handle_import.h"

#include <bit>

#include "base/error.h"
#include "base/windows/win32.h"

// clang-format off: after windows.h
#include <vulkan/vulkan_win32.h>
// clang-format on

namespace vulkite {
namespace {

// Vulkan leaves undefined what a driver does with one that is closed.
HANDLE open_handle(const ExternalHandle& handle) {
  auto* const given = std::bit_cast<HANDLE>(handle.value);
  DWORD flags = 0;
  if (handle.value <= 0 || GetHandleInformation(given, &flags) == FALSE) {
    fail(ErrorCode::kInvalidArgument, "the handle {} is not open in this process", handle.value);
  }
  return given;
}

// The table has these only where windows.h comes before it.
template <class Function>
Function device_function(const Device::Context& context, const char* name) {
  return reinterpret_cast<Function>(context.vk.vkGetDeviceProcAddr(context.device.get(), name));
}

}  // namespace

VkResult narrow_memory_types(const Device::Context& context, const ExternalHandle& handle,
                             uint32_t& type_bits) {
  if (handle.type == HandleType::kOpaqueWin32) return VK_SUCCESS;  // which cannot be asked
  VkMemoryWin32HandlePropertiesKHR properties{
      .sType = VK_STRUCTURE_TYPE_MEMORY_WIN32_HANDLE_PROPERTIES_KHR,
      .memoryTypeBits = type_bits};  // some of AMD's drivers leave it unwritten
  const auto ask = device_function<PFN_vkGetMemoryWin32HandlePropertiesKHR>(
      context, "vkGetMemoryWin32HandlePropertiesKHR");
  const VkResult result =
      ask(context.device.get(), kind_of(handle).memory, open_handle(handle), &properties);
  type_bits &= properties.memoryTypeBits;
  return result;
}

VkResult import_memory(const Device::Context& context, const ExternalHandle& handle,
                       VkMemoryAllocateInfo info, VkDeviceMemory& memory) {
  VkImportMemoryWin32HandleInfoKHR source{
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR,
      .handleType = kind_of(handle).memory,
      .handle = open_handle(handle)};
  extend(info, source);
  return context.vk.vkAllocateMemory(context.device.get(), &info, nullptr, &memory);
}

VkResult import_semaphore(const Device::Context& context, const ExternalHandle& handle,
                          VkSemaphore semaphore) {
  const VkImportSemaphoreWin32HandleInfoKHR info{
      .sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_WIN32_HANDLE_INFO_KHR,
      .semaphore = semaphore,
      .handleType = kind_of(handle).semaphore,
      .handle = open_handle(handle)};
  return device_function<PFN_vkImportSemaphoreWin32HandleKHR>(
      context, "vkImportSemaphoreWin32HandleKHR")(context.device.get(), &info);
}

}  // namespace vulkite
