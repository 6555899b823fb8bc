#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "graph/onnx.h"
#include "plan/pending_run.h"
#include "vulkan/buffer.h"

namespace vulkite {

struct EngineOptions {
  // False keeps to the plain kernels on a device that has matrix units.
  bool cooperative_matrix = true;
  // If set, every dispatch is timed, and each plan appends a line of JSON here when it is dropped.
  std::filesystem::path profile_file;
  // For tuning and tests: each kernel takes the variant that its cost model ranks at this place,
  // counted from 0 and wrapping round.
  uint32_t variant_rank = 0;
};

// A dense row-major tensor on the device.
struct DeviceTensor {
  BufferPlace place;  // at a multiple of kTensorAlignmentBytes
  std::vector<int64_t> shape;
};

struct DispatchTime {
  std::string_view kernel;
  std::string nodes;
  Clock::time_point start;  // estimated, from when the run was submitted
  Clock::duration duration{};
};
using DispatchTimes = std::vector<DispatchTime>;

// Where tensors live during one run of a partition. A session's partitions share one, since the
// device does their runs in turn.
struct Arena {
  std::mutex mutex;
  std::unique_ptr<Buffer> buffer;
};

// A partition, compiled for one device.
class Executable {
 public:
  // Rewrites the graph and uploads the packed weights. Keeps nothing that `graph` borrows.
  Executable(std::shared_ptr<Device> device, std::shared_ptr<Arena> arena, const OnnxGraph& graph,
             EngineOptions options);
  ~Executable();

  // Returns where output `index` of the graph, which has this shape, is to be written.
  using OutputAllocator = std::function<BufferPlace(size_t index, std::span<const int64_t> shape)>;

  // Returns once the device has the work. With `times`, it waits, and appends those of the
  // dispatches if the device can measure them. Thread-safe. After an error it can be run again.
  [[nodiscard]] PendingRun run(std::span<const DeviceTensor> inputs,
                               const OutputAllocator& allocate_output, DispatchTimes* times);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace vulkite
