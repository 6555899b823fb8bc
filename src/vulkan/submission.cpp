#include "vulkan/submission.h"

#include "base/error.h"
#include "vulkan/queue.h"

namespace vulkite {

Submission::Submission(const Device::Context& context)
    : context_(context), pool_(context.create_command_pool()) {}

Submission::~Submission() {
  try {
    wait();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a lost device uses nothing any more
  }
}

void Submission::reset() {
  wait();
  parts_ = 0;
  recording_ = false;
  check(context_.vk.vkResetCommandPool(context_.device.get(), pool_.get(), 0),
        "vkResetCommandPool");
}

VkCommandBuffer Submission::begin_part() {
  end_part();
  if (parts_ == buffers_.size()) buffers_.push_back(context_.allocate_commands(pool_.get()));
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(context_.vk.vkBeginCommandBuffer(buffers_[parts_], &begin), "vkBeginCommandBuffer");
  recording_ = true;
  ++parts_;
  // This is what orders it after all that was submitted earlier.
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

Ticket Submission::submit(std::span<const BufferPlace> shared) {
  end_part();
  wait();
  context_.queue->submit(std::span(buffers_).first(parts_), shared, ticket_);
  return ticket_;
}

void Submission::wait() const { context_.queue->wait(ticket_, kNever); }

}  // namespace vulkite
