#pragma once
// The common part of the stand-ins for the Vulkan loader that add ways of sharing to lavapipe.

#include <vulkan/vulkan_core.h>

#include <atomic>
#include <map>
#include <string_view>
#include <vector>

using Functions = std::map<std::string_view, PFN_vkVoidFunction>;

struct Additions {
  std::vector<const char*> extensions;         // that are listed, and never reach the driver
  std::vector<const char*> driver_extensions;  // that they are made of
  Functions functions;
};

// Each stand-in defines this.
const Additions& additions();

PFN_vkVoidFunction any_function(auto* function) {
  return reinterpret_cast<PFN_vkVoidFunction>(function);
}

// The loader's own function, which serves any device of any instance.
PFN_vkVoidFunction real_function(const char* name);
#define REAL(name) reinterpret_cast<PFN_##name>(real_function(#name))

// Until the semaphore is destroyed, a thread keeps it and `count` at the greater of the two.
void mirror_semaphore(VkDevice device, VkSemaphore semaphore, std::atomic<uint64_t>* count);
