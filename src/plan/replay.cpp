#include "plan/replay.h"

#include <cstring>

namespace vulkite {
namespace {

constexpr size_t kBytesPerCheck = Check::kReports * sizeof(Check::Report);

}  // namespace

Replay::Replay(const std::shared_ptr<Device>& device, std::vector<Command> commands,
               std::vector<Check> checks, bool timed)
    : checks(std::move(checks)),
      recording(device, std::move(commands), {.timed = timed, .host_reads = !this->checks.empty()}),
      timed(timed) {
  if (this->checks.empty()) return;
  reports =
      std::make_unique<Buffer>(device, this->checks.size() * kBytesPerCheck, MemoryKind::kHost);
}

Ticket Replay::submit(std::span<const BufferPlace> shared) {
  if (reports) {
    recording.wait();  // for a run that was dropped unfinished
    std::ranges::fill(reports->host_bytes(), std::byte{});
  }
  return recording.submit(shared);
}

void Replay::raise_failed_check() const {
  Check::Report report;
  for (size_t at = 0; at < checks.size() * kBytesPerCheck; at += sizeof report) {
    std::memcpy(&report, &reports->host_bytes()[at], sizeof report);
    if (report.failed != 0) checks[at / kBytesPerCheck].raise(report.value);
  }
}

}  // namespace vulkite
