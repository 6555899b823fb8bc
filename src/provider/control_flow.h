#pragma once
// If, Loop and Scan. ONNX Runtime runs them itself; claiming them keeps their tensors on the
// device.

#include <optional>
#include <string>

#include "graph/onnx.h"
#include "provider/runtime.h"

namespace vulkite::provider {

bool is_control_flow(const OnnxNode& node);
std::optional<std::string> find_control_flow_refusal(const OnnxNode& node);

OrtKernelImpl* make_if_kernel(const Runtime& ort, const OrtKernelInfo* info);
OrtKernelImpl* make_loop_kernel(const Runtime& ort, const OrtKernelInfo* info);
OrtKernelImpl* make_scan_kernel(const Runtime& ort, const OrtKernelInfo* info);

}  // namespace vulkite::provider
