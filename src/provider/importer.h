#pragma once

#include <memory>

#include "provider/runtime.h"
#include "vulkan/device.h"

namespace vulkite::provider {

// Takes an app's memory and semaphores through OrtInteropApi. ONNX Runtime releases it.
OrtExternalResourceImporterImpl* make_importer(const Runtime& ort, const OrtEpDevice* ep_device,
                                               std::shared_ptr<Device> device);

}  // namespace vulkite::provider
