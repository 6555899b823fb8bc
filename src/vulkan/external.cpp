#include "vulkan/external.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "vulkan/allocation.h"
#include "vulkan/queue.h"

namespace vulkite {
namespace {

// A successful import takes over its descriptor, so it gets a copy of the app's.
template <class Import>
void import_copy(intptr_t descriptor, std::string_view what, const Import& import) {
  const int original = std::in_range<int>(descriptor) ? static_cast<int>(descriptor) : -1;
  const int copy = fcntl(original, F_DUPFD_CLOEXEC, 0);  // NOLINT(*-vararg)
  if (copy < 0) {
    fail(ErrorCode::kInvalidArgument, "the handle {} is no open file descriptor: {}", descriptor,
         std::generic_category().message(errno));
  }
  const VkResult result = import(copy);
  if (result == VK_SUCCESS) return;
  close(copy);
  if (result == VK_ERROR_INVALID_EXTERNAL_HANDLE) {
    fail(ErrorCode::kInvalidArgument, "the handle {} is not {} of this device and driver",
         descriptor, what);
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
  if (!context.adapter.abilities.imports_memory) {
    fail(ErrorCode::kUnsupported, "{} cannot import memory from a file descriptor",
         context.adapter.name);
  }
  if (external.size_bytes == 0 ||
      external.size_bytes > context.adapter.abilities.max_allocation_bytes) {
    fail(ErrorCode::kInvalidArgument, "size_bytes is {}; expected 1 to {}", external.size_bytes,
         context.adapter.abilities.max_allocation_bytes);
  }
  const VulkanFunctions& vk = context.vk;
  constexpr auto kType = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd;
  const vk::ExternalMemoryBufferCreateInfo shared{.handleTypes = kType};
  buffer = context.create("vkCreateBuffer", vk.vkCreateBuffer, vk.vkDestroyBuffer,
                          VkBufferCreateInfo{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                             .pNext = &shared,
                                             .size = external.size_bytes,
                                             .usage = kBufferUsage});
  VkMemoryRequirements needs;
  vk.vkGetBufferMemoryRequirements(context.device.get(), buffer.get(), &needs);
  if (needs.size > external.size_bytes) {
    fail(ErrorCode::kInvalidArgument, "size_bytes is {}; {} needs an allocation of {} to bind it",
         external.size_bytes, context.adapter.name, needs.size);
  }
  const uint32_t type = choose_memory_type(context, external, needs.memoryTypeBits);

  VkDeviceMemory imported = VK_NULL_HANDLE;
  import_copy(external.descriptor, "memory", [&](int copy) {
    const vk::ImportMemoryFdInfoKHR source{.handleType = kType, .fd = copy};
    const VkMemoryAllocateInfo info{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .pNext = &source,
                                    .allocationSize = external.size_bytes,
                                    .memoryTypeIndex = type};
    return vk.vkAllocateMemory(context.device.get(), &info, nullptr, &imported);
  });
  memory = context.own(imported, vk.vkFreeMemory);
  check(vk.vkBindBufferMemory(context.device.get(), buffer.get(), imported, 0),
        "vkBindBufferMemory");
  handover = make_handover(context, buffer.get());
}

ExternalSemaphore::ExternalSemaphore(std::shared_ptr<Device> device, intptr_t descriptor)
    : device_(std::move(device)) {
  if (!device_->abilities().imports_semaphores) {
    fail(ErrorCode::kUnsupported, "{} cannot import a timeline semaphore from a file descriptor",
         device_->adapter().name);
  }
  const Device::Context& context = device_->context();
  Owned<VkSemaphore> semaphore = create_timeline_semaphore(context);
  import_copy(descriptor, "a timeline semaphore", [&](int copy) {
    const VkImportSemaphoreFdInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
        .semaphore = semaphore.get(),
        .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
        .fd = copy};
    return context.vk.vkImportSemaphoreFdKHR(context.device.get(), &info);
  });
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
