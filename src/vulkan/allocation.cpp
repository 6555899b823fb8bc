#include "vulkan/allocation.h"

#include "base/error.h"

namespace vulkite {
namespace {

VmaAllocationCreateInfo describe(MemoryKind kind, const Abilities& abilities) {
  constexpr VkMemoryPropertyFlags kCoherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  if (kind == MemoryKind::kHost) {
    return {
        .flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT | VMA_ALLOCATION_CREATE_MAPPED_BIT,
        .usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST,
        .requiredFlags = kCoherent};
  }
  if (!abilities.host_visible_memory) return {.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
  return {.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT |
                   VMA_ALLOCATION_CREATE_MAPPED_BIT,
          .usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE,
          .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | kCoherent};
}

}  // namespace

Buffer::Allocation::Allocation(const Device::Context& context, uint64_t size_bytes,
                               MemoryKind kind) {
  const VkBufferCreateInfo buffer_info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size_bytes, .usage = kBufferUsage};
  const VmaAllocationCreateInfo info = describe(kind, context.adapter.abilities);
  VmaAllocator allocator = context.allocator.get();
  VkBuffer handle = VK_NULL_HANDLE;
  VmaAllocation allocation = VK_NULL_HANDLE;
  VmaAllocationInfo made{};
  const VkResult result = vmaCreateBufferWithAlignment(
      allocator, &buffer_info, &info, kTensorAlignmentBytes, &handle, &allocation, &made);
  if (result != VK_SUCCESS) check(result, fmt::format("allocating {} bytes", size_bytes));
  buffer = context.own(handle, context.vk.vkDestroyBuffer);
  memory = context.keep(allocation,
                        [allocator](VmaAllocation owned) { vmaFreeMemory(allocator, owned); });
  if ((info.flags & VMA_ALLOCATION_CREATE_MAPPED_BIT) != 0) {
    mapped = static_cast<std::byte*>(made.pMappedData);
  }
}

}  // namespace vulkite
