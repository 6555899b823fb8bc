#pragma once

#include "provider/runtime.h"

namespace vulkite::provider {

// Kernels for control flow, and for MemcpyFromHost and MemcpyToHost, which ONNX Runtime puts
// between our nodes and the CPU's. Its fallback for those (1.25 to 1.32) leaves MemcpyFromHost's
// output on the host. The registry borrows `ort`.
OrtOwned<OrtKernelRegistry> make_kernel_registry(Runtime& ort);

}  // namespace vulkite::provider
