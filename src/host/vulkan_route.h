#pragma once
// The route through vulkite's own engine.

#include <optional>

#include "host/route.h"

namespace vulkite::host {

ListedDevice vulkan_device(const Adapter& adapter,
                           std::optional<ListedDevice> through_directml = {});

}  // namespace vulkite::host
