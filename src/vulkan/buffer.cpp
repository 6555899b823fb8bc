#include "vulkan/buffer.h"

#include <algorithm>
#include <atomic>

#include "base/arithmetic.h"
#include "base/error.h"
#include "vulkan/context.h"
#include "vulkan/staging.h"

namespace vulkite {
namespace {

uint64_t next_serial() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

VmaAllocationCreateInfo device_memory(const Abilities& abilities) {
  if (!abilities.host_visible_memory) return {.usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE};
  return {.flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT |
                   VMA_ALLOCATION_CREATE_MAPPED_BIT,
          .usage = VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE,
          .requiredFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
}

void require_inside(const Buffer& buffer, uint64_t offset_bytes, uint64_t size_bytes) {
  if (offset_bytes > buffer.size_bytes() || size_bytes > buffer.size_bytes() - offset_bytes) {
    fail(ErrorCode::kInvalidArgument, "a copy of {} bytes at {} leaves a buffer of {} bytes",
         size_bytes, offset_bytes, buffer.size_bytes());
  }
}

template <class Use>
void with_staging(const Device& device, const Use& use) {
  Device::Context& context = device.context();
  const std::scoped_lock lock(context.staging_mutex);
  if (!context.staging) context.staging = std::make_unique<Staging>(context);
  use(*context.staging);
}

}  // namespace

Buffer::Allocation::Allocation(const Device::Context& context, uint64_t size_bytes,
                               const VmaAllocationCreateInfo& info) {
  const VkBufferCreateInfo buffer_info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                       .size = size_bytes,
                                       .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VmaAllocator allocator = context.allocator.get();
  VmaAllocation allocation = VK_NULL_HANDLE;
  const VkResult result = vmaCreateBufferWithAlignment(
      allocator, &buffer_info, &info, kTensorAlignmentBytes, &buffer, &allocation, nullptr);
  if (result != VK_SUCCESS) check(result, fmt::format("allocating {} bytes", size_bytes));
  memory = {allocation, [allocator, handle = buffer](VmaAllocation owned) {
              vmaDestroyBuffer(allocator, handle, owned);
            }};
}

Buffer::Buffer(std::shared_ptr<Device> device, uint64_t size_bytes)
    : device_(std::move(device)),
      size_bytes_(round_up(std::max<uint64_t>(size_bytes, 1), kTensorAlignmentBytes)),
      serial_(next_serial()) {
  const Adapter& adapter = device_->adapter();
  const uint64_t limit = std::min(adapter.abilities.max_allocation_bytes, adapter.memory_bytes);
  if (size_bytes > limit) {
    fail(ErrorCode::kOutOfMemory, "a buffer of {} bytes is needed, and {} allows {}", size_bytes,
         adapter.name, limit);
  }
  allocation_ = std::make_unique<Allocation>(device_->context(), size_bytes_,
                                             device_memory(adapter.abilities));
}

Buffer::~Buffer() = default;

void Buffer::upload(uint64_t offset_bytes, std::span<const std::byte> source) {
  require_inside(*this, offset_bytes, source.size());
  if (device_->abilities().host_visible_memory) {
    check(vmaCopyMemoryToAllocation(device_->context().allocator.get(), source.data(),
                                    allocation_->memory.get(), offset_bytes, source.size()),
          "vmaCopyMemoryToAllocation");
    return;
  }
  with_staging(*device_, [&](Staging& staging) {
    staging.upload(source, allocation_->buffer, offset_bytes);
  });
}

// Mapped device memory is uncached, so the host never reads it directly.
void Buffer::download(uint64_t offset_bytes, std::span<std::byte> destination) const {
  require_inside(*this, offset_bytes, destination.size());
  with_staging(*device_, [&](Staging& staging) {
    staging.download(allocation_->buffer, offset_bytes, destination);
  });
}

void copy_on_device(BufferPlace source, BufferPlace destination, uint64_t size_bytes) {
  if (size_bytes == 0) return;
  if (source.buffer == destination.buffer && source.offset_bytes == destination.offset_bytes)
    return;
  require_inside(*source.buffer, source.offset_bytes, size_bytes);
  require_inside(*destination.buffer, destination.offset_bytes, size_bytes);
  with_staging(source.buffer->device(), [&](Staging& staging) {
    staging.copy(source.buffer->allocation().buffer, destination.buffer->allocation().buffer,
                 {.srcOffset = source.offset_bytes,
                  .dstOffset = destination.offset_bytes,
                  .size = size_bytes});
  });
}

}  // namespace vulkite
