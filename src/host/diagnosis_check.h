#pragma once

#include "host/devices.h"

namespace vulkite::host {

// Runs a small model wholly on the device, in fp16 and, except on an NPU, which need not have it,
// in fp32. Throws unless each answer is exact.
void check_computation(const ListedDevice& device);

}  // namespace vulkite::host
