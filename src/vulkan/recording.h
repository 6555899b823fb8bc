#pragma once

#include <memory>
#include <span>
#include <vector>

#include "vulkan/buffer.h"
#include "vulkan/device.h"
#include "vulkan/pipeline.h"

namespace vulkite {

// One kernel over a line of workgroups.
struct Command {
  std::shared_ptr<Pipeline> pipeline;
  std::vector<uint32_t> parameters;  // at most kMaxParameterWords
  uint32_t workgroups = 0;
  bool barrier_before = false;
  double flops = 0;  // these two estimate its time
  double bytes = 0;
};

// Commands recorded once and replayed. A command with more workgroups than the device's grid, or
// with more work than one submission should hold, is cut into several dispatches. Not thread-safe.
class Recording {
 public:
  struct Options {
    bool timed = false;       // runs the commands one after another, with a timestamp between them
    bool host_reads = false;  // the commands write to the host's memory
  };

  Recording(std::shared_ptr<Device> device, std::vector<Command> commands, Options options);
  ~Recording();

  // Every binding must be set before the first run, and again when its buffer is gone. Setting
  // what is already there costs nothing.
  void bind(size_t command, uint32_t binding, BufferPlace place, uint64_t size_bytes);

  // Waits only for its own last run. `shared` are the bound buffers that the host may write to
  // later, or that are imported.
  Ticket submit(std::span<const BufferPlace> shared);
  void wait() const;

  // The time of each command in the last run of a timed recording, once that is done.
  std::vector<double> microseconds() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace vulkite
