#pragma once

#include <atomic>

#include "vulkan/context.h"
#include "vulkan/external.h"

namespace vulkite {

inline constexpr VkBufferUsageFlags kBufferUsage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                   VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                   VK_BUFFER_USAGE_TRANSFER_DST_BIT;

// The commands that take imported memory from its other users, and give it back.
struct Handover {
  Owned<VkCommandPool> pool;
  VkCommandBuffer acquire = VK_NULL_HANDLE;
  VkCommandBuffer release = VK_NULL_HANDLE;
};

// A Vulkan buffer and its memory.
struct Buffer::Allocation {
  Allocation(const Device::Context& context, uint64_t size_bytes, MemoryKind kind);
  Allocation(const Device::Context& context, const ExternalMemory& external);

  // Lets go of whatever Vulkan objects the memory is made of.
  std::shared_ptr<void> memory;
  Owned<VkBuffer> buffer;
  std::byte* mapped = nullptr;         // coherent, or null
  std::unique_ptr<Handover> handover;  // of imported memory
  mutable std::atomic<Ticket> last_use = 0;
};

}  // namespace vulkite
