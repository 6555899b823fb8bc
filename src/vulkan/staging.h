#pragma once

#include <span>

#include "vulkan/submission.h"

namespace vulkite {

// Copies that the queue makes, those of the host through one bounded buffer. Each returns when it
// is done. The caller holds Context::staging_mutex.
class Staging {
 public:
  explicit Staging(Device::Context& context);

  void upload(std::span<const std::byte> source, VkBuffer destination, uint64_t offset_bytes);
  void download(VkBuffer source, uint64_t offset_bytes, std::span<std::byte> destination);
  void copy(VkBuffer source, VkBuffer destination, const VkBufferCopy& region);

 private:
  Device::Context& context_;
  Buffer::Allocation host_;
  Submission submission_;
};

}  // namespace vulkite
