#include "sharing_loader.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <span>
#include <thread>

#include "base/platform.h"
#include "real_loader.h"

namespace {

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

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* batches, VkFence fence) {
  const std::scoped_lock lock(state().signal_mutex);
  return REAL(vkQueueSubmit)(queue, count, batches, fence);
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
  for (const char* name : additions().extensions) {
    if (extensions != nullptr) std::strcpy(extensions[*count].extensionName, name);
    ++*count;
  }
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  std::vector<const char*> names = additions().driver_extensions;
  for (const char* name : std::span(info->ppEnabledExtensionNames, info->enabledExtensionCount)) {
    if (!std::ranges::contains(additions().extensions, std::string_view(name))) {
      names.push_back(name);
    }
  }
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
  Functions functions{
      {"vkGetDeviceProcAddr", any_function(find_for_device)},
      {"vkEnumerateDeviceExtensionProperties", any_function(list_extensions)},
      {"vkGetPhysicalDeviceExternalSemaphoreProperties", any_function(describe_semaphores)},
      {"vkCreateDevice", any_function(create_device)},
      {"vkQueueSubmit", any_function(submit)},
      {"vkDestroySemaphore", any_function(destroy_semaphore)}};
  functions.insert_range(additions().functions);
  return functions[name];
}

}  // namespace

PFN_vkVoidFunction real_function(const char* name) { return state().find(state().instance, name); }

void mirror_semaphore(VkDevice device, VkSemaphore semaphore, std::atomic<uint64_t>* count) {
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
  if (vulkite::kIsWindows) return;  // which ends the threads itself
  // The main thread's own objects go first at exit, before the layers that the mirrors call.
  thread_local const std::shared_ptr<State> stop_at_exit(&state(),
                                                         [](State* all) { all->mirrors.clear(); });
}

// NOLINTBEGIN(readability-identifier-naming): Vulkan sets these names
VULKITE_EXPORT PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* pName) {
  if (instance != VK_NULL_HANDLE) state().instance = instance;
  const PFN_vkVoidFunction ours = replacement(pName);
  return ours != nullptr ? ours : state().find(instance, pName);
}
// NOLINTEND(readability-identifier-naming)
