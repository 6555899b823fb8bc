#pragma once

#include "kernels/program.h"

namespace vulkite {

// When each dispatch runs and where each tensor lives. Dispatches of one level run together, with a
// barrier between levels. Lifetimes count in levels, so reusing memory never needs a barrier more.
struct Schedule {
  std::vector<size_t> levels;           // by dispatch
  std::vector<uint64_t> offsets_bytes;  // in the arena, by storage
  uint64_t arena_bytes = 0;
  // The most that is alive at once, inputs and outputs too, were the dispatches run one by one.
  uint64_t peak_live_bytes = 0;
};

// Each storage is written by one dispatch at most, besides those that also write it in place.
Schedule schedule(const Program& program);

}  // namespace vulkite
