#pragma once

#include <algorithm>
#include <vector>

#include "vulkan/adapter.h"

namespace vulkite {

// What a dispatch asks of the device, counted from its variant's constants.
struct Workload {
  double workgroups = 0;
  double flops = 0;  // these two are the whole dispatch's: useful arithmetic, and distinct bytes
  double bytes = 0;

  double threads = 0;  // the rest are one workgroup's
  double shared_bytes = 0;
  double registers = 32;       // a thread
  double instructions = 0;     // along one thread's path
  double code = 0;             // the same, with loops counted once
  double matrix_products = 0;  // in units of 16x16x16
  double near_bytes = 0;       // moved through shared memory and the first-level cache
  double far_bytes = 0;        // moved to and from the second-level cache
  double barriers = 0;
  double memory_waits = 0;  // loads that the next step cannot start without, in sequence
};

double estimate_microseconds(const Workload& workload, const Abilities& abilities);

template <class Variant>
struct Candidate {
  Variant variant;
  Workload workload;
  double microseconds = 0;
};

// The candidate that is `rank` places from the fastest. There must be one at least.
template <class Variant>
Candidate<Variant> pick(std::vector<Candidate<Variant>> candidates, size_t rank) {
  const auto chosen = candidates.begin() + static_cast<ptrdiff_t>(rank % candidates.size());
  std::ranges::nth_element(candidates, chosen, {}, &Candidate<Variant>::microseconds);
  return *chosen;
}

}  // namespace vulkite
