#pragma once

#include "host/devices.h"

namespace vulkite::host {

// Runs a small model wholly on the device, in fp32 and fp16. Throws unless each answer is exact.
void check_computation(const ListedDevice& device);

}  // namespace vulkite::host
