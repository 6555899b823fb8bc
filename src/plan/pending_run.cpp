#include "plan/pending_run.h"

#include "plan/replay.h"

namespace vulkite {

PendingRun::PendingRun(std::shared_ptr<Replay> replay, std::shared_ptr<Device> device,
                       Ticket ticket)
    : device_(std::move(device)), ticket_(ticket) {
  Replay* address = replay.get();
  address->busy = true;
  replay_ = {address, MarkIdle{std::move(replay)}};
}

void PendingRun::MarkIdle::operator()(Replay* replay) const { replay->busy = false; }

bool PendingRun::wait(Deadline deadline) const {
  return device_ == nullptr || device_->wait(ticket_, deadline);
}

void PendingRun::finish() {
  const auto replay = std::move(replay_);
  wait(kNever);
  if (replay) replay->raise_failed_check();
}

}  // namespace vulkite
