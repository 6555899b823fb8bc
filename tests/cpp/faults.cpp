// Stands in for the Vulkan loader, and fails the call that a test picks. A device that it loses or
// hangs stays so.

#include <vulkan/vulkan_core.h>

#include <chrono>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

#include "real_loader.h"

namespace {

struct Faults {
  PFN_vkGetInstanceProcAddr find = real_loader();
  VkInstance instance = VK_NULL_HANDLE;
  std::mutex mutex;
  VkResult fault = VK_SUCCESS;  // VK_TIMEOUT hangs the device
  int calls_before_fault = 0;
  const char* failed_call = nullptr;
  std::map<VkDevice, VkResult> devices;
  std::map<VkQueue, VkDevice> queues;
};

Faults& faults() {
  static Faults& faults = *new Faults;
  return faults;
}

// The loader's own function, which serves any device of any instance.
#define REAL(name) reinterpret_cast<PFN_##name>(faults().find(faults().instance, #name))

// Only the calls that the specification lets report a lost device pass one.
VkResult decide(const char* name, VkDevice device = VK_NULL_HANDLE) {
  Faults& state = faults();
  const std::scoped_lock lock(state.mutex);
  if (device != VK_NULL_HANDLE && state.devices[device] != VK_SUCCESS) return state.devices[device];
  const bool lasts = state.fault == VK_ERROR_DEVICE_LOST || state.fault == VK_TIMEOUT;
  if (state.fault == VK_SUCCESS || (lasts && device == VK_NULL_HANDLE)) return VK_SUCCESS;
  if (state.calls_before_fault-- > 0) return VK_SUCCESS;
  state.failed_call = name;
  if (lasts) {
    REAL(vkDeviceWaitIdle)(device);
    state.devices[device] = state.fault;
  }
  return std::exchange(state.fault, VK_SUCCESS);
}

VkDevice device_of(VkDevice device) { return device; }

VkDevice device_of(VkQueue queue) {
  const std::scoped_lock lock(faults().mutex);
  return faults().queues.at(queue);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  if (const VkResult fault = decide("vkCreateInstance")) return fault;
  const VkResult result = REAL(vkCreateInstance)(info, allocator, instance);
  faults().instance = *instance;
  return result;
}

void get_queue(VkDevice device, uint32_t family, uint32_t index, VkQueue* queue) {
  REAL(vkGetDeviceQueue)(device, family, index, queue);
  const std::scoped_lock lock(faults().mutex);
  faults().queues[*queue] = device;
  faults().devices[device] = VK_SUCCESS;
}

void destroy_device(VkDevice device, const VkAllocationCallbacks* allocator) {
  REAL(vkDestroyDevice)(device, allocator);
  const std::scoped_lock lock(faults().mutex);
  faults().devices.erase(device);
}

// A hung device takes work and never finishes it.
VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  const VkResult fault = decide("vkQueueSubmit", device_of(queue));
  if (fault == VK_TIMEOUT) return VK_SUCCESS;
  return fault != VK_SUCCESS ? fault : REAL(vkQueueSubmit)(queue, count, infos, fence);
}

VkResult wait(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  const VkResult fault = decide("vkWaitSemaphores", device);
  if (fault == VK_TIMEOUT) std::this_thread::sleep_for(std::chrono::nanoseconds(timeout));
  return fault != VK_SUCCESS ? fault : REAL(vkWaitSemaphores)(device, info, timeout);
}

VkResult read_counter(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
  const VkResult fault = decide("vkGetSemaphoreCounterValue", device);
  if (fault < VK_SUCCESS) return fault;
  return REAL(vkGetSemaphoreCounterValue)(device, semaphore, value);
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name);

#define ENTRY(name, function) \
  {#name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(function))}
#define FAILING(name, ...)                                             \
  ENTRY(name, [](auto first, auto... others) {                         \
    const VkResult fault = decide(#name __VA_OPT__(, ) __VA_ARGS__);   \
    return fault != VK_SUCCESS ? fault : REAL(name)(first, others...); \
  })

PFN_vkVoidFunction replacement(std::string_view name, PFN_vkVoidFunction real) {
  static const auto& table = *new std::map<std::string_view, PFN_vkVoidFunction>{
      ENTRY(vkCreateInstance, create_instance),
      ENTRY(vkDestroyDevice, destroy_device),
      ENTRY(vkGetDeviceProcAddr, find_for_device),
      ENTRY(vkGetDeviceQueue, get_queue),
      ENTRY(vkGetInstanceProcAddr, vkGetInstanceProcAddr),
      ENTRY(vkGetSemaphoreCounterValue, read_counter),
      ENTRY(vkQueueSubmit, submit),
      ENTRY(vkWaitSemaphores, wait),
      FAILING(vkAllocateCommandBuffers),
      FAILING(vkAllocateDescriptorSets),
      FAILING(vkAllocateMemory),
      FAILING(vkBeginCommandBuffer),
      FAILING(vkBindBufferMemory),
      FAILING(vkBindBufferMemory2),
      FAILING(vkCreateBuffer),
      FAILING(vkCreateCommandPool),
      FAILING(vkCreateComputePipelines),
      FAILING(vkCreateDescriptorPool),
      FAILING(vkCreateDescriptorSetLayout),
      FAILING(vkCreateDevice),
      FAILING(vkCreatePipelineCache),
      FAILING(vkCreatePipelineLayout),
      FAILING(vkCreateQueryPool),
      FAILING(vkCreateSemaphore),
      FAILING(vkCreateShaderModule),
      FAILING(vkEndCommandBuffer),
      FAILING(vkEnumerateDeviceExtensionProperties),
      FAILING(vkEnumeratePhysicalDevices),
      FAILING(vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR),
      FAILING(vkGetPipelineCacheData),
      FAILING(vkGetQueryPoolResults, device_of(first)),
      FAILING(vkMapMemory),
      FAILING(vkQueueWaitIdle, device_of(first)),
      FAILING(vkResetCommandPool)};
  const auto found = table.find(name);
  return real != nullptr && found != table.end() ? found->second : real;
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
  return replacement(name, REAL(vkGetDeviceProcAddr)(device, name));
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] void plan_fault(VkResult fault, int calls_before) {
  const std::scoped_lock lock(faults().mutex);
  faults().fault = fault;
  faults().calls_before_fault = calls_before;
  faults().failed_call = nullptr;
}

[[gnu::visibility("default")]] const char* failed_call() { return faults().failed_call; }

[[gnu::visibility("default")]] size_t open_devices() { return faults().devices.size(); }

// NOLINTBEGIN(readability-identifier-naming): Vulkan sets these names
[[gnu::visibility("default")]] PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                        const char* pName) {
  return replacement(pName, faults().find(instance, pName));
}
// NOLINTEND(readability-identifier-naming)
}
