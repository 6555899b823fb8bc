#pragma once

#include <array>
#include <span>

#include "vulkan/allocation.h"
#include "vulkan/submission.h"

namespace vulkite {

// How many threads should share a copy of this size. One moves only a fraction of what the bus can.
size_t copy_threads(size_t size_bytes);

// Copies that the queue makes, those of the host through one bounded buffer. Each returns when it
// is done. The caller holds Context::staging_mutex.
class Staging {
 public:
  explicit Staging(const Device::Context& context);

  void upload(std::span<const std::byte> source, BufferPlace destination);
  void download(BufferPlace source, std::span<std::byte> destination);
  void copy(BufferPlace source, BufferPlace destination, uint64_t size_bytes);

 private:
  // One piece of a copy, and the part of the host's buffer that it passes through.
  struct Piece {
    Submission& lane;
    size_t offset_bytes;
    size_t staged_at_bytes;
    size_t size_bytes;
  };

  template <class Move>
  void for_each_piece(size_t size_bytes, const Move& move);
  void run_copy(Submission& lane, VkBuffer source, VkBuffer destination, const VkBufferCopy& region,
                std::span<const BufferPlace> shared) const;

  const Device::Context& context_;
  Buffer::Allocation host_;
  std::vector<std::unique_ptr<Submission>> lanes_;  // one a thread
};

}  // namespace vulkite
