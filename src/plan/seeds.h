#pragma once

#include <random>
#include <vector>

#include "vulkan/buffer.h"

namespace vulkite {

// The uint64 inputs that the engine itself supplies, one for each node that draws random numbers.
class Seeds {
 public:
  Seeds(const std::shared_ptr<Device>& device, size_t count)
      : words_(count * kWordsPerSeed), buffer_(device, count * kTensorAlignmentBytes) {}

  // Draws new ones, and appends where they are.
  void draw(std::vector<BufferPlace>& places) {
    for (size_t word = 0; word < words_.size(); word += kWordsPerSeed) {
      words_[word] = generator_();
      places.push_back({.buffer = &buffer_, .offset_bytes = word * sizeof(uint64_t)});
    }
    buffer_.upload(0, std::as_bytes(std::span(words_)));
  }

 private:
  static constexpr size_t kWordsPerSeed = kTensorAlignmentBytes / sizeof(uint64_t);

  std::mt19937_64 generator_{std::random_device{}()};
  std::vector<uint64_t> words_;
  Buffer buffer_;
};

}  // namespace vulkite
