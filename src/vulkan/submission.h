#pragma once

#include <vector>

#include "vulkan/context.h"

namespace vulkite {

// Command buffers that run in order behind one fence. Not thread-safe.
class Submission {
 public:
  explicit Submission(Device::Context& context);

  // Forgets what was recorded.
  void reset();

  // Ends the open command buffer, if any, and begins the next. Each is submitted on its own,
  // which is the unit that a watchdog times.
  VkCommandBuffer begin_part();

  // Records a global memory barrier.
  void barrier(VkPipelineStageFlags from_stage, VkAccessFlags from_access,
               VkPipelineStageFlags to_stage, VkAccessFlags to_access);

  // Returns when all parts are done. May be repeated.
  void run();

 private:
  void end_part();
  void wait();
  void check_alive(VkResult result, std::string_view call);

  Device::Context& context_;
  Owned<VkCommandPool> pool_;
  Owned<VkFence> fence_;
  std::vector<VkCommandBuffer> buffers_;
  size_t parts_ = 0;
  bool recording_ = false;
};

}  // namespace vulkite
