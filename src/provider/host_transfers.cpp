#include "provider/host_transfers.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace vulkite::provider {
namespace {

constexpr uint64_t kTrayBytes = uint64_t{4} << 20U;
constexpr size_t kMostIdleTrays = 8;

}  // namespace

BufferPlace HostTransfers::send(size_t slot, std::span<const std::byte> bytes) {
  slots_.resize(std::max(slots_.size(), slot + 1));
  std::unique_ptr<Buffer>& buffer = slots_[slot];
  if (!buffer || buffer->size_bytes() < bytes.size()) {
    buffer.reset();
    buffer = std::make_unique<Buffer>(device_, bytes.size());
  }
  buffer->upload(0, bytes);
  copied_bytes_ += bytes.size();
  return {.buffer = buffer.get()};
}

void HostTransfers::start_outputs() {
  pieces_.clear();
  for (Tray& tray : trays_) tray.used_bytes = 0;
}

BufferPlace HostTransfers::reserve(uint64_t size_bytes) {
  const uint64_t padded_bytes = round_up(size_bytes, kTensorAlignmentBytes);
  auto tray = std::ranges::find_if(trays_, [&](const Tray& each) {
    const uint64_t room_bytes = each.buffer->size_bytes();
    return each.used_bytes + padded_bytes <= room_bytes &&
           (room_bytes > kTrayBytes) == (padded_bytes > kTrayBytes);
  });
  if (tray == trays_.end()) {
    tray = trays_.insert(tray,
                         {std::make_unique<Buffer>(device_, std::max(padded_bytes, kTrayBytes))});
  }
  return {tray->buffer.get(), std::exchange(tray->used_bytes, tray->used_bytes + padded_bytes)};
}

void HostTransfers::expect(BufferPlace source, std::span<std::byte> destination) {
  pieces_.push_back({source, destination});
  copied_bytes_ += destination.size();
}

void HostTransfers::receive(PendingRun& run) {
  for (const Tray& tray : trays_) {
    if (tray.used_bytes > 0) receive(tray, run);
  }
  run.finish();
}

void HostTransfers::receive(const Tray& tray, PendingRun& run) {
  const bool lands = tray.used_bytes <= kTrayBytes;
  if (lands) {
    if (!landing_) landing_ = std::make_unique<Buffer>(device_, kTrayBytes, MemoryKind::kHost);
    // Queued behind the run, so that the device does not wait for the host between the two.
    tray.buffer->download(0, landing_->host_bytes().first(tray.used_bytes));
  }
  run.finish();
  for (const auto& [source, destination] : pieces_) {
    if (source.buffer != tray.buffer.get()) continue;
    if (lands) {
      std::ranges::copy(landing_->host_bytes().subspan(source.offset_bytes, destination.size()),
                        destination.begin());
    } else {
      source.buffer->download(source.offset_bytes, destination);
    }
  }
}

void HostTransfers::trim() {
  std::erase_if(trays_, [](const Tray& tray) { return tray.buffer->size_bytes() > kTrayBytes; });
  trays_.resize(std::min(trays_.size(), kMostIdleTrays));
  for (std::unique_ptr<Buffer>& slot : slots_) {
    if (slot && slot->size_bytes() > kTrayBytes) slot.reset();
  }
}

}  // namespace vulkite::provider
