#pragma once

#include <atomic>

#include "kernels/program.h"
#include "vulkan/recording.h"

namespace vulkite {

// What one run of a plan needs to itself while the device has it.
struct Replay {
  Replay(const std::shared_ptr<Device>& device, std::vector<Command> commands,
         std::vector<Check> checks, bool timed);

  Ticket submit(std::span<const BufferPlace> shared);
  // For when the last run is done.
  void raise_failed_check() const;

  std::vector<Check> checks;
  std::unique_ptr<Buffer> reports;  // on the host, so that reading them takes no submission
  Recording recording;
  bool timed;
  uint64_t bound_arena = 0;  // its serial
  std::atomic<bool> busy = false;
};

}  // namespace vulkite
