#pragma once

#include <memory>

#include "graph/onnx.h"
#include "plan/executable.h"
#include "provider/runtime.h"

namespace vulkite::provider {

// A compiled partition, which ONNX Runtime runs as one node.
class FusedNode : public OrtNodeComputeInfo {
 public:
  FusedNode(const Runtime& ort, std::shared_ptr<Device> device, std::shared_ptr<Arena> arena,
            const OnnxGraph& graph, const EngineOptions& options);

 private:
  void compute(OrtKernelContext* context);

  Runtime ort_;
  std::shared_ptr<Device> device_;
  size_t input_count_;
  Executable executable_;
};

}  // namespace vulkite::provider
