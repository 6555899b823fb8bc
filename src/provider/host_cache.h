#pragma once

#include <span>

#include "provider/decoder_step.h"

namespace vulkite::provider {

// The keys or the values of one layer, in the host's memory. A plane is one head of one sequence,
// and a position counts from the start of the sequence, also in a cache that evicts.
class HostCache {
 public:
  HostCache(std::span<const std::byte> past, std::span<std::byte> present,
            const Sizes& present_shape, int64_t evicting_window)
      : past_(past),
        present_(present),
        heads_(present_shape[1]),
        planes_(present_shape[0] * heads_),
        size_{present_shape[2], evicting_window},
        row_bytes_(std::ssize(present) / planes_ / size_.rows) {}

  int64_t planes() const { return planes_; }
  int64_t sequence_of(int64_t plane) const { return plane / heads_; }
  int64_t row_bytes() const { return row_bytes_; }
  const CacheSize& size() const { return size_; }
  bool is_shared() const { return past_.data() == present_.data(); }
  std::span<const std::byte> memory() const { return present_; }

  // The rows that a plane has when it has seen `count` tokens: from size().evicted(count) on.
  std::span<const std::byte> past_rows(int64_t plane, int64_t count) const {
    return past_.subspan(plane * (past_.size() / planes_),
                         (count - size_.evicted(count)) * row_bytes_);
  }

  std::span<std::byte> present_plane(int64_t plane) const {
    return present_.subspan(plane * size_.rows * row_bytes_, size_.rows * row_bytes_);
  }

  // Whether carry_over() has anything to do.
  bool moves_rows(const DecoderStep& step) const {
    return !is_shared() || size_.evicted(step.end()) > 0;
  }

  // Gives the present the rows of the past that it keeps.
  void carry_over(const DecoderStep& step) const;

 private:
  std::span<const std::byte> past_;
  std::span<std::byte> present_;
  int64_t heads_;
  int64_t planes_;
  CacheSize size_;
  int64_t row_bytes_;
};

}  // namespace vulkite::provider
