#include "vulkan/external.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "vulkan/allocation.h"
#include "vulkan/handle_import.h"
#include "vulkan/queue.h"

namespace vulkite {
namespace {

void require_support(const Adapter& adapter, const std::vector<HandleType>& supported,
                     const ExternalHandle& handle, std::string_view what) {
  if (std::ranges::contains(supported, handle.type)) return;
  fail(ErrorCode::kUnsupported, "{} cannot import {} from {}", adapter.name, what,
       kind_of(handle).name);
}

void check_import(VkResult result, const Adapter& adapter, const ExternalHandle& handle,
                  std::string_view what) {
  if (result == VK_ERROR_INVALID_EXTERNAL_HANDLE) {
    fail(ErrorCode::kInvalidArgument, "the handle {} is not {} of this device and driver{}",
         handle.value, what,
         adapter.luid
             ? fmt::format("; share it from the adapter whose LUID is {:016x}", *adapter.luid)
             : "");
  }
  check(result, fmt::format("importing {}", what));
}

uint32_t choose_memory_type(const Device::Context& context, const ExternalMemory& external,
                            uint32_t allowed) {
  VkPhysicalDeviceMemoryProperties memory;
  context.vk.vkGetPhysicalDeviceMemoryProperties(context.physical.handle, &memory);
  const std::span types(memory.memoryTypes, memory.memoryTypeCount);
  for (uint32_t type = 0; type < types.size(); ++type) {
    const bool local = (types[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
    const bool wanted = external.memory_type ? type == *external.memory_type : local;
    if (!wanted || ((allowed >> type) & 1U) == 0) continue;
    if (external.size_bytes > memory.memoryHeaps[types[type].heapIndex].size) {
      fail(ErrorCode::kInvalidArgument, "size_bytes is {}, more than the memory's heap holds",
           external.size_bytes);
    }
    return type;
  }
  fail(ErrorCode::kInvalidArgument, "memory_type is not one that {} can bind to a buffer",
       context.adapter.name);
}

void record_transfer(const Device::Context& context, VkCommandBuffer commands, VkBuffer buffer,
                     uint32_t from_family, uint32_t to_family) {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
  check(context.vk.vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
  const VkBufferMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .srcQueueFamilyIndex = from_family,
      .dstQueueFamilyIndex = to_family,
      .buffer = buffer,
      .size = VK_WHOLE_SIZE};
  context.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                  VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 1, &barrier, 0,
                                  nullptr);
  check(context.vk.vkEndCommandBuffer(commands), "vkEndCommandBuffer");
}

std::unique_ptr<Handover> make_handover(const Device::Context& context, VkBuffer buffer) {
  auto handover = std::make_unique<Handover>();
  handover->pool = context.create_command_pool();
  handover->acquire = context.allocate_commands(handover->pool.get());
  handover->release = context.allocate_commands(handover->pool.get());
  const uint32_t ours = context.physical.queue_family;
  record_transfer(context, handover->acquire, buffer, VK_QUEUE_FAMILY_EXTERNAL, ours);
  record_transfer(context, handover->release, buffer, ours, VK_QUEUE_FAMILY_EXTERNAL);
  return handover;
}

}  // namespace

Buffer::Allocation::Allocation(const Device::Context& context, const ExternalMemory& external) {
  const ExternalHandle& handle = external.handle;
  require_support(context.adapter, context.adapter.abilities.memory_imports, handle, "memory");
  if (external.size_bytes == 0 ||
      external.size_bytes > context.adapter.abilities.max_allocation_bytes) {
    fail(ErrorCode::kInvalidArgument, "size_bytes is {}; expected 1 to {}", external.size_bytes,
         context.adapter.abilities.max_allocation_bytes);
  }
  const VulkanFunctions& vk = context.vk;
  const HandleKind& kind = kind_of(handle);
  const vk::ExternalMemoryBufferCreateInfo shared{
      .handleTypes = vk::ExternalMemoryHandleTypeFlags(kind.memory)};
  buffer = context.create("vkCreateBuffer", vk.vkCreateBuffer, vk.vkDestroyBuffer,
                          VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                             .pNext = &shared,
                                             .size = external.size_bytes,
                                             .usage = kBufferUsage});
  VkMemoryRequirements needs;
  vk.vkGetBufferMemoryRequirements(context.device.get(), buffer.get(), &needs);
  // D3D12 pads a resource as the driver needs, and does not count that in its width.
  if (needs.size > external.size_bytes && !kind.dedicated) {
    fail(ErrorCode::kInvalidArgument, "size_bytes is {}; {} needs an allocation of {} to bind it",
         external.size_bytes, context.adapter.name, needs.size);
  }
  check_import(narrow_memory_types(context, handle, needs.memoryTypeBits), context.adapter, handle,
               "memory");

  const vk::MemoryDedicatedAllocateInfo owner{.buffer = vk::Buffer(buffer.get())};
  const VkMemoryAllocateInfo info{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = kind.dedicated ? &owner : nullptr,
      .allocationSize = kind.dedicated ? needs.size : external.size_bytes,
      .memoryTypeIndex = choose_memory_type(context, external, needs.memoryTypeBits)};
  VkDeviceMemory imported = VK_NULL_HANDLE;
  check_import(import_memory(context, handle, info, imported), context.adapter, handle, "memory");
  memory = context.own(imported, vk.vkFreeMemory);
  check(vk.vkBindBufferMemory(context.device.get(), buffer.get(), imported, 0),
        "vkBindBufferMemory");
  handover = make_handover(context, buffer.get());
}

ExternalSemaphore::ExternalSemaphore(std::shared_ptr<Device> device, const ExternalHandle& handle)
    : device_(std::move(device)) {
  constexpr std::string_view kWhat = "a timeline semaphore";
  require_support(device_->adapter(), device_->abilities().semaphore_imports, handle, kWhat);
  const Device::Context& context = device_->context();
  Owned<VkSemaphore> semaphore = create_timeline_semaphore(context);
  check_import(import_semaphore(context, handle, semaphore.get()), context.adapter, handle, kWhat);
  semaphore_ = std::move(semaphore);
}

ExternalSemaphore::~ExternalSemaphore() { device_->context().queue->retire(semaphore_); }

bool ExternalSemaphore::wait(uint64_t value, Deadline deadline) const {
  return device_->context().queue->block({static_cast<VkSemaphore>(semaphore_.get()), value},
                                         deadline);
}

void ExternalSemaphore::hold_until(uint64_t value) const {
  device_->context().queue->submit_wait({static_cast<VkSemaphore>(semaphore_.get()), value});
}

Ticket ExternalSemaphore::signal(uint64_t value) const {
  const std::scoped_lock lock(signal_mutex_);
  if (value <= promised_ || wait(value, kAtOnce)) {
    fail(ErrorCode::kInvalidArgument, "the value to signal is {}, which the semaphore has reached",
         value);
  }
  const Ticket ticket =
      device_->context().queue->submit_signal({static_cast<VkSemaphore>(semaphore_.get()), value});
  promised_ = value;
  return ticket;
}

}  // namespace vulkite
