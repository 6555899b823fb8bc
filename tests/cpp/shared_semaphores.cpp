// Stands in for the Vulkan loader, and adds the one thing that lavapipe lacks for the tests of
// imports: timeline semaphores shared by file descriptor. The file holds a count, and a thread
// keeps that and each semaphore at the greater of the two.

#include <sys/mman.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

#include "real_loader.h"

namespace {

constexpr std::string_view kExtension = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME;

struct State {
  PFN_vkGetInstanceProcAddr find = real_loader();
  std::atomic<VkInstance> instance = VK_NULL_HANDLE;
  // The validation layer notes a signal only after the driver has. A wait that is submitted in
  // between stays unresolved there, and later crashes it.
  std::mutex signal_mutex;
  std::mutex mutex;
  std::map<VkSemaphore, std::jthread> mirrors;
};

State& state() {
  static State& state = *new State;
  return state;
}

// The loader's own function, which serves any device of any instance.
#define REAL(name) reinterpret_cast<PFN_##name>(state().find(state().instance, #name))

void share(VkDevice device, VkSemaphore semaphore, int descriptor) {
  auto* count = static_cast<std::atomic<uint64_t>*>(
      mmap(nullptr, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0));
  const auto mirror = [=](const std::stop_token& stop) {
    for (bool last = false; !last; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      last = stop.stop_requested();
      uint64_t own = 0;
      REAL(vkGetSemaphoreCounterValue)(device, semaphore, &own);
      uint64_t shared = *count;
      if (own > shared) count->compare_exchange_strong(shared, own);
      const VkSemaphoreSignalInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO,
                                       .semaphore = semaphore,
                                       .value = shared};
      const std::scoped_lock lock(state().signal_mutex);
      if (shared > own) REAL(vkSignalSemaphore)(device, &info);
    }
  };
  const std::scoped_lock lock(state().mutex);
  state().mirrors.emplace(semaphore, mirror);
  // The main thread's own objects go first at exit, before the layers that the mirrors call.
  thread_local const std::shared_ptr<State> stop_at_exit(&state(),
                                                         [](State* all) { all->mirrors.clear(); });
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  const std::scoped_lock lock(state().signal_mutex);
  return REAL(vkQueueSubmit)(queue, count, batches, fence);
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

void destroy_semaphore(VkDevice device, VkSemaphore semaphore,
                       const VkAllocationCallbacks* allocator) {
  const std::scoped_lock lock(state().mutex);
  state().mirrors.erase(semaphore);
  REAL(vkDestroySemaphore)(device, semaphore, allocator);
}

void describe_semaphores(VkPhysicalDevice /*device*/,
                         const VkPhysicalDeviceExternalSemaphoreInfo* /*info*/,
                         VkExternalSemaphoreProperties* properties) {
  properties->externalSemaphoreFeatures =
      VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT;
}

VkResult list_extensions(VkPhysicalDevice device, const char* layer, uint32_t* count,
                         VkExtensionProperties* extensions) {
  const VkResult result =
      REAL(vkEnumerateDeviceExtensionProperties)(device, layer, count, extensions);
  if (extensions != nullptr) {
    extensions[*count] = {.extensionName = VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
  }
  ++*count;
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  const std::span asked(info->ppEnabledExtensionNames, info->enabledExtensionCount);
  std::vector<const char*> names(asked.begin(), asked.end());
  std::erase(names, kExtension);
  VkDeviceCreateInfo plain = *info;
  plain.enabledExtensionCount = static_cast<uint32_t>(names.size());
  plain.ppEnabledExtensionNames = names.data();
  return REAL(vkCreateDevice)(physical, &plain, allocator, device);
}

PFN_vkVoidFunction replacement(std::string_view name);

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
  const PFN_vkVoidFunction ours = replacement(name);
  return ours != nullptr ? ours : REAL(vkGetDeviceProcAddr)(device, name);
}

PFN_vkVoidFunction replacement(std::string_view name) {
  const auto any = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  const std::map<std::string_view, PFN_vkVoidFunction> functions{
      {"vkGetDeviceProcAddr", any(find_for_device)},
      {"vkEnumerateDeviceExtensionProperties", any(list_extensions)},
      {"vkGetPhysicalDeviceExternalSemaphoreProperties", any(describe_semaphores)},
      {"vkCreateDevice", any(create_device)},
      {"vkQueueSubmit", any(submit)},
      {"vkCreateSemaphore", any(create_semaphore)},
      {"vkDestroySemaphore", any(destroy_semaphore)},
      {"vkGetSemaphoreFdKHR", any(export_semaphore)},
      {"vkImportSemaphoreFdKHR", any(import_semaphore)}};
  return functions.contains(name) ? functions.at(name) : nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): Vulkan sets these names
[[gnu::visibility("default")]] PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                        const char* pName) {
  if (instance != VK_NULL_HANDLE) state().instance = instance;
  const PFN_vkVoidFunction ours = replacement(pName);
  return ours != nullptr ? ours : state().find(instance, pName);
}
// NOLINTEND(readability-identifier-naming)
