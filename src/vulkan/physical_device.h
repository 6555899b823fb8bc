#pragma once

#include <map>
#include <string>

#include "vulkan/adapter.h"
#include "vulkan/api.h"
#include "vulkan/instance.h"

namespace vulkite {

// What opening and using a device needs, beyond its Adapter.
struct PhysicalDevice {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  uint32_t queue_family = 0;
  uint32_t timestamp_bits = 0;
  float timestamp_period_ns = 0;
  bool portability_subset = false;
  std::string compiler_identity;  // changes whenever compiled pipelines stop being valid
};

struct Instance::Handles {
  VulkanFunctions vk;
  Owned<VkInstance> instance;
  std::map<std::string, PhysicalDevice> physical_devices;  // by Adapter::id
};

struct DescribedDevice {
  Adapter adapter;
  PhysicalDevice physical;
};

// With its version. Needs Vulkan 1.2.
std::string driver_name(const VulkanFunctions& vk, VkPhysicalDevice handle);

// Throws kUnsupported, naming the device, if it is below the engine's baseline.
DescribedDevice describe_device(const VulkanFunctions& vk, VkPhysicalDevice handle);

}  // namespace vulkite
