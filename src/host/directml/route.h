#pragma once

#include <memory>

#include "directml/adapter.h"
#include "directml/device.h"
#include "host/route.h"

namespace vulkite::host {

// With no `adopted` device, the route makes its own when it opens.
ListedDevice directml_device(directml::Adapter adapter,
                             std::shared_ptr<directml::Device> adopted = {});

}  // namespace vulkite::host
