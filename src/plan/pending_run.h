#pragma once

#include <memory>
#include <utility>

#include "vulkan/device.h"

namespace vulkite {

struct Replay;

// A run that the device has been given. The default one is done.
class PendingRun {
 public:
  PendingRun() = default;
  // Keeps the replay busy until the run is finished or dropped.
  PendingRun(std::shared_ptr<Replay> replay, std::shared_ptr<Device> device, Ticket ticket);
  PendingRun(std::shared_ptr<Device> device, Ticket ticket)
      : device_(std::move(device)), ticket_(ticket) {}

  // False if the deadline comes first. Any thread may call it, also during finish().
  bool wait(Deadline deadline) const;

  // Waits, and throws what the run found wrong with its inputs.
  void finish();

 private:
  struct MarkIdle {
    void operator()(Replay* replay) const;
    std::shared_ptr<Replay> owner;
  };

  std::shared_ptr<Device> device_;
  Ticket ticket_ = 0;
  std::unique_ptr<Replay, MarkIdle> replay_;
};

}  // namespace vulkite
