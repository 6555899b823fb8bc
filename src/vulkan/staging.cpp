#include "vulkan/staging.h"

#include <algorithm>

namespace vulkite {
namespace {

constexpr size_t kStagingBytes = size_t{8} << 20U;

}  // namespace

Staging::Staging(Device::Context& context)
    : context_(context),
      host_(context, kStagingBytes,
            {.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT |
                      VMA_ALLOCATION_CREATE_MAPPED_BIT | VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT,
             .usage = VMA_MEMORY_USAGE_AUTO_PREFER_HOST}),
      submission_(context) {}

void Staging::upload(std::span<const std::byte> source, VkBuffer destination,
                     uint64_t offset_bytes) {
  for (size_t done = 0; done < source.size(); done += kStagingBytes) {
    const size_t size = std::min(kStagingBytes, source.size() - done);
    check(vmaCopyMemoryToAllocation(context_.allocator.get(), &source[done], host_.memory.get(), 0,
                                    size),
          "vmaCopyMemoryToAllocation");
    copy(host_.buffer, destination, {.dstOffset = offset_bytes + done, .size = size});
  }
}

void Staging::download(VkBuffer source, uint64_t offset_bytes, std::span<std::byte> destination) {
  for (size_t done = 0; done < destination.size(); done += kStagingBytes) {
    const size_t size = std::min(kStagingBytes, destination.size() - done);
    copy(source, host_.buffer, {.srcOffset = offset_bytes + done, .size = size});
    check(vmaCopyAllocationToMemory(context_.allocator.get(), host_.memory.get(), 0,
                                    &destination[done], size),
          "vmaCopyAllocationToMemory");
  }
}

void Staging::copy(VkBuffer source, VkBuffer destination, const VkBufferCopy& region) {
  submission_.reset();
  context_.vk.vkCmdCopyBuffer(submission_.begin_part(), source, destination, 1, &region);
  if (destination == host_.buffer) {
    submission_.barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
                        VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  }
  submission_.run();
}

}  // namespace vulkite
