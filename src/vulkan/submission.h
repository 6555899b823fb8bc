#pragma once

#include <span>
#include <vector>

#include "vulkan/context.h"

namespace vulkite {

// Command buffers that run in order. Whatever would disturb them waits until they are done. Not
// thread-safe.
class Submission {
 public:
  explicit Submission(const Device::Context& context);
  ~Submission();
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;

  // Forgets what was recorded.
  void reset();

  // Ends the open command buffer, if any, and begins the next. Each is submitted on its own.
  VkCommandBuffer begin_part();

  // Records a global memory barrier.
  void barrier(VkPipelineStageFlags from_stage, VkAccessFlags from_access,
               VkPipelineStageFlags to_stage, VkAccessFlags to_access);

  // Does not wait for the parts, and may be repeated. `shared` is as for Queue::submit().
  Ticket submit(std::span<const BufferPlace> shared);
  void wait() const;

 private:
  void end_part();

  const Device::Context& context_;
  Owned<VkCommandPool> pool_;
  std::vector<VkCommandBuffer> buffers_;
  size_t parts_ = 0;
  bool recording_ = false;
  Ticket ticket_ = 0;
};

}  // namespace vulkite
