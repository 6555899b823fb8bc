#include "vulkan/submission.h"

#include <chrono>

namespace vulkite {
namespace {

// Waking from a blocking wait costs about 30 us (H100, driver 580): under 3% of any longer run.
constexpr std::chrono::microseconds kSpinTime{1500};

}  // namespace

Submission::Submission(Device::Context& context)
    : context_(context),
      pool_(context.create(
          "vkCreateCommandPool", context.vk.vkCreateCommandPool, context.vk.vkDestroyCommandPool,
          VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .queueFamilyIndex = context.physical.queue_family})),
      fence_(context.create("vkCreateFence", context.vk.vkCreateFence, context.vk.vkDestroyFence,
                            VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO})) {}

void Submission::reset() {
  parts_ = 0;
  recording_ = false;
  check(context_.vk.vkResetCommandPool(context_.device.get(), pool_.get(), 0),
        "vkResetCommandPool");
}

VkCommandBuffer Submission::begin_part() {
  end_part();
  if (parts_ == buffers_.size()) {
    const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                           .commandPool = pool_.get(),
                                           .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                           .commandBufferCount = 1};
    VkCommandBuffer buffer = VK_NULL_HANDLE;
    check(context_.vk.vkAllocateCommandBuffers(context_.device.get(), &info, &buffer),
          "vkAllocateCommandBuffers");
    buffers_.push_back(buffer);
  }
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(context_.vk.vkBeginCommandBuffer(buffers_[parts_], &begin), "vkBeginCommandBuffer");
  recording_ = true;
  ++parts_;
  // The host has waited for whatever this depends on, but validation loses track of waits that
  // threads make at once.
  if (parts_ == 1) {
    constexpr VkPipelineStageFlags kStages =
        VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
    barrier(kStages, VK_ACCESS_MEMORY_WRITE_BIT, kStages,
            VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
  }
  return buffers_[parts_ - 1];
}

void Submission::end_part() {
  if (!std::exchange(recording_, false)) return;
  check(context_.vk.vkEndCommandBuffer(buffers_[parts_ - 1]), "vkEndCommandBuffer");
}

void Submission::barrier(VkPipelineStageFlags from_stage, VkAccessFlags from_access,
                         VkPipelineStageFlags to_stage, VkAccessFlags to_access) {
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = from_access,
                                .dstAccessMask = to_access};
  context_.vk.vkCmdPipelineBarrier(buffers_[parts_ - 1], from_stage, to_stage, 0, 1, &barrier, 0,
                                   nullptr, 0, nullptr);
}

void Submission::run() {
  end_part();
  if (parts_ == 0) return;
  const VulkanFunctions& vk = context_.vk;
  VkFence fence = fence_.get();
  check(vk.vkResetFences(context_.device.get(), 1, &fence), "vkResetFences");
  for (size_t part = 0; part < parts_; ++part) {
    const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            .commandBufferCount = 1,
                            .pCommandBuffers = &buffers_[part]};
    const std::scoped_lock lock(context_.queue_mutex);
    const VkResult result =
        vk.vkQueueSubmit(context_.queue, 1, &info, part + 1 == parts_ ? fence : VK_NULL_HANDLE);
    // The caller may free its buffers once we throw, so the earlier parts must finish first.
    if (result != VK_SUCCESS && part > 0) vk.vkQueueWaitIdle(context_.queue);
    check_alive(result, "vkQueueSubmit");
  }
  wait();
}

void Submission::wait() {
  const VulkanFunctions& vk = context_.vk;
  VkFence fence = fence_.get();
  VkResult result = VK_NOT_READY;
  // A software device needs the core that we would spin on.
  if (context_.adapter.kind != AdapterKind::kSoftware) {
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    while (result == VK_NOT_READY && std::chrono::steady_clock::now() < deadline) {
      result = vk.vkGetFenceStatus(context_.device.get(), fence);
    }
  }
  if (result == VK_NOT_READY) {
    result = vk.vkWaitForFences(context_.device.get(), 1, &fence, VK_TRUE, UINT64_MAX);
  }
  check_alive(result, "vkWaitForFences");
}

void Submission::check_alive(VkResult result, std::string_view call) {
  if (result == VK_ERROR_DEVICE_LOST) context_.lost = true;
  check(result, call);
}

}  // namespace vulkite
