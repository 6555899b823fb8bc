#include "vulkan/staging.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/parallel.h"

namespace vulkite {
namespace {

constexpr size_t kStagingBytes = size_t{8} << 20U;
// Takes a few times as long to copy as a thread takes to start.
constexpr size_t kLeastBytesPerThread = size_t{2} << 20U;
constexpr size_t kMaxCopyThreads = 8;

VkBuffer handle_of(BufferPlace place) { return place.buffer->allocation().buffer.get(); }

}  // namespace

size_t copy_threads(size_t size_bytes) {
  return std::clamp<size_t>(size_bytes / kLeastBytesPerThread, 1, kMaxCopyThreads);
}

Staging::Staging(const Device::Context& context)
    : context_(context), host_(context, kStagingBytes, MemoryKind::kHost) {
  lanes_.push_back(std::make_unique<Submission>(context));
}

// While one thread waits for the device, the others copy.
template <class Move>
void Staging::for_each_piece(size_t size_bytes, const Move& move) {
  // After a wait that failed, an earlier download may still be writing to the buffer.
  for (const auto& lane : lanes_) lane->wait();
  const size_t threads = copy_threads(size_bytes);
  while (lanes_.size() < threads) lanes_.push_back(std::make_unique<Submission>(context_));
  const size_t piece_bytes = kStagingBytes / std::bit_ceil(threads);
  run_in_parallel(threads, [&](size_t lane) {
    for (size_t start = lane * piece_bytes; start < size_bytes; start += threads * piece_bytes) {
      move(Piece{*lanes_[lane], start, lane * piece_bytes,
                 std::min(piece_bytes, size_bytes - start)});
    }
  });
}

void Staging::upload(std::span<const std::byte> source, BufferPlace destination) {
  const std::span staged(host_.mapped, kStagingBytes);
  for_each_piece(source.size(), [&](const Piece& piece) {
    std::memcpy(&staged[piece.staged_at_bytes], &source[piece.offset_bytes], piece.size_bytes);
    run_copy(
        piece.lane, host_.buffer.get(), handle_of(destination),
        {piece.staged_at_bytes, destination.offset_bytes + piece.offset_bytes, piece.size_bytes},
        std::array{destination});
  });
}

void Staging::download(BufferPlace source, std::span<std::byte> destination) {
  const std::span staged(host_.mapped, kStagingBytes);
  for_each_piece(destination.size(), [&](const Piece& piece) {
    run_copy(piece.lane, handle_of(source), host_.buffer.get(),
             {source.offset_bytes + piece.offset_bytes, piece.staged_at_bytes, piece.size_bytes},
             std::array{source});
    std::memcpy(&destination[piece.offset_bytes], &staged[piece.staged_at_bytes], piece.size_bytes);
  });
}

void Staging::copy(BufferPlace source, BufferPlace destination, uint64_t size_bytes) {
  run_copy(*lanes_[0], handle_of(source), handle_of(destination),
           {source.offset_bytes, destination.offset_bytes, size_bytes},
           std::array{source, destination});
}

void Staging::run_copy(Submission& lane, VkBuffer source, VkBuffer destination,
                       const VkBufferCopy& region, std::span<const BufferPlace> shared) const {
  lane.reset();
  context_.vk.vkCmdCopyBuffer(lane.begin_part(), source, destination, 1, &region);
  lane.barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
               VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  lane.submit(shared);
  lane.wait();
}

}  // namespace vulkite
