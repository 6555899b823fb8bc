#pragma once

#include <memory>

#include "directml/device.h"
#include "host/route.h"

namespace vulkite::host {

// Loads a model on ONNX Runtime's DirectML provider, which gets our device and queue.
std::shared_ptr<Runner> load_on_directml(const std::shared_ptr<directml::Device>& device,
                                         const ListedDevice& listed, const Loading& loading,
                                         Placement& placement);

// All that the device's queue has been given up to the ticket.
std::shared_ptr<DeviceWork> work_until(std::shared_ptr<directml::Device> device,
                                       directml::Ticket ticket);

}  // namespace vulkite::host
