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

class Queue;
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
    return keep(handle, [this, destroy](Handle owned) { destroy(device.get(), owned, nullptr); });
  }

  // Owns whatever the device may use, with any way of freeing it.
  template <class Handle, class Free>
  Owned<Handle> keep(Handle handle, Free free) const {
    return {handle, [this, free](Handle owned) {
              if (!abandoned) free(owned);
            }};
  }

  Owned<VkCommandPool> create_command_pool() const;
  VkCommandBuffer allocate_commands(VkCommandPool pool) const;

  const Adapter& adapter;
  const PhysicalDevice& physical;
  VulkanFunctions vk;
  // A device that hangs may yet go on with its work, so nothing of it is ever destroyed.
  mutable std::atomic<bool> abandoned = false;
  Owned<VkDevice> device;
  Owned<VmaAllocator> allocator;
  // Every kernel has the same interface: kBindingCount buffers and 128 bytes of parameters.
  Owned<VkDescriptorSetLayout> set_layout;
  Owned<VkPipelineLayout> pipeline_layout;
  std::unique_ptr<Queue> queue;

  std::mutex pipelines_mutex;
  std::map<PipelineSpec, std::shared_ptr<Pipeline>> pipelines;
  uint64_t pipeline_requests = 0;

  std::mutex staging_mutex;
  std::unique_ptr<Staging> staging;  // made at first use

  std::mutex pinned_mutex;
  std::map<const std::byte*, Buffer*> pinned;  // those of MemoryKind::kHost, by where they start
};

class Pipeline {
 public:
  Owned<VkPipeline> handle;
  uint64_t last_request = 0;
};

}  // namespace vulkite
