#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vulkite {

// The module with SignedZeroInfNanPreserve set for floats of that width. Without it a driver may
// turn any selection into a min or max, which drops NaNs; NVIDIA's 580 does. It is added here, and
// not in the source, because a device need not offer it.
std::vector<uint32_t> preserving_special_values(std::span<const uint32_t> module,
                                                uint32_t width_bits);

}  // namespace vulkite
