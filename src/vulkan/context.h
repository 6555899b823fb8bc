#pragma once

#include <vk_mem_alloc.h>

#include <atomic>
#include <map>
#include <mutex>

#include "vulkan/buffer.h"
#include "vulkan/device.h"
#include "vulkan/physical_device.h"
#include "vulkan/pipeline.h"

namespace vulkite {

class Staging;

struct Device::Context {
  Context(const Instance::Handles& instance, const Adapter& adapter);
  ~Context();

  // Makes an object with a vkCreate call of the usual form, and owns it.
  template <class Handle, class Info, class Destroy>
  Owned<Handle> create(std::string_view name,
                       VkResult (*call)(VkDevice, const Info*, const VkAllocationCallbacks*,
                                        Handle*),
                       Destroy destroy, const Info& info) const {
    Handle handle = VK_NULL_HANDLE;
    check(call(device.get(), &info, nullptr, &handle), name);
    return own(handle, destroy);
  }

  template <class Handle, class Destroy>
  Owned<Handle> own(Handle handle, Destroy destroy) const {
    return {handle, [this, destroy](Handle owned) { destroy(device.get(), owned, nullptr); }};
  }

  const Adapter& adapter;
  const PhysicalDevice& physical;
  VulkanFunctions vk;
  Owned<VkDevice> device;
  Owned<VmaAllocator> allocator;
  // Every kernel has the same interface: kBindingCount buffers and 128 bytes of parameters.
  Owned<VkDescriptorSetLayout> set_layout;
  Owned<VkPipelineLayout> pipeline_layout;
  std::atomic<bool> lost = false;

  std::mutex queue_mutex;
  VkQueue queue = VK_NULL_HANDLE;

  std::mutex pipelines_mutex;
  std::map<PipelineSpec, std::weak_ptr<Pipeline>> pipelines;

  std::mutex staging_mutex;
  std::unique_ptr<Staging> staging;  // made at first use
};

struct Buffer::Allocation {
  Allocation(const Device::Context& context, uint64_t size_bytes,
             const VmaAllocationCreateInfo& info);

  VkBuffer buffer = VK_NULL_HANDLE;
  Owned<VmaAllocation> memory;
};

class Pipeline {
 public:
  Owned<VkPipeline> handle;
};

}  // namespace vulkite
