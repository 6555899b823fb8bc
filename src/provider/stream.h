#pragma once

#include "provider/runtime.h"

namespace vulkite::provider {

// The stream that OrtInteropApi's calls on semaphores ask for. It has nothing to order, because
// every step of a run is complete when it returns. ONNX Runtime releases it.
OrtSyncStreamImpl* make_stream(const Runtime& ort);

}  // namespace vulkite::provider
