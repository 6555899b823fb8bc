#pragma once

#include <memory>
#include <vector>

#include "vulkan/buffer.h"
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
  // A timed recording runs its commands one after another, with a timestamp between them.
  Recording(std::shared_ptr<Device> device, std::vector<Command> commands, bool timed);
  ~Recording();

  // Every binding must be set before the first run, and again when its buffer is gone. Setting
  // what is already there costs nothing.
  void bind(size_t command, uint32_t binding, BufferPlace place, uint64_t size_bytes);

  // Returns when the commands are done.
  void run();

  // The time of each command in the last run of a timed recording.
  std::vector<double> microseconds() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace vulkite
