#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "plan/executable.h"

namespace vulkite::provider {

// Carries the tensors of a node's runs between the host's memory and buffers that it keeps. Small
// outputs lie together, so that one copy fetches them all. Not thread-safe.
class HostTransfers {
 public:
  explicit HostTransfers(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  // Each input has a slot of its own.
  BufferPlace send(size_t slot, std::span<const std::byte> bytes);

  // Forgets the outputs of the last run.
  void start_outputs();
  BufferPlace reserve(uint64_t size_bytes);
  // Of reserved bytes, some that the host wants.
  void expect(BufferPlace source, std::span<std::byte> destination);
  // Finishes the run. Writes nothing if that fails.
  void receive(PendingRun& run);

  // Frees what only a large run needed.
  void trim();

  uint64_t take_copied_bytes() { return std::exchange(copied_bytes_, 0); }

 private:
  struct Tray {
    std::unique_ptr<Buffer> buffer;
    uint64_t used_bytes = 0;
  };

  struct Piece {
    BufferPlace source;
    std::span<std::byte> destination;
  };

  void receive(const Tray& tray, PendingRun& run);

  std::shared_ptr<Device> device_;
  std::vector<std::unique_ptr<Buffer>> slots_;
  std::vector<Tray> trays_;
  std::vector<Piece> pieces_;
  std::unique_ptr<Buffer> landing_;  // pinned
  uint64_t copied_bytes_ = 0;
};

}  // namespace vulkite::provider
