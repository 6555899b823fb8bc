#pragma once
// coopMatLoad reads a buffer two bytes at a time (H100, driver 580). So where it can be found out
// which lane holds which weight, weights are packed by lane, and each takes its own in one load.

#include <memory>

#include "vulkan/device.h"

namespace vulkite {

// Adds the lane order to `abilities`, if the device's matrix units have one that kernels can use.
// The first call for a device runs a kernel. Thread-safe.
Abilities with_lane_order(const std::shared_ptr<Device>& device, Abilities abilities);

}  // namespace vulkite
