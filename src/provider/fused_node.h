#pragma once

#include <memory>

#include "graph/onnx.h"
#include "plan/executable.h"
#include "provider/runtime.h"

namespace vulkite::provider {

// What the partitions of a session share.
struct NodeSetting {
  Runtime ort;
  const OrtLogger* logger;
  std::shared_ptr<Device> device;
  std::shared_ptr<Arena> arena;
  EngineOptions options;
  bool tensors_on_host;
};

// A compiled partition, which ONNX Runtime runs as one node.
class FusedNode : public OrtNodeComputeInfo {
 public:
  FusedNode(const NodeSetting& setting, const OnnxGraph& graph);
  virtual ~FusedNode() = default;

 protected:
  virtual void compute(OrtKernelContext* context) = 0;

  const OrtValue* get_input(OrtKernelContext* context, size_t index) const {
    return ort_.get<const OrtValue*>(ort_->KernelContext_GetInput, context, index);
  }

  OrtValue* get_output(OrtKernelContext* context, size_t index,
                       std::span<const int64_t> shape) const {
    return ort_.get<OrtValue*>(ort_->KernelContext_GetOutput, context, index, shape.data(),
                               shape.size());
  }

  const Runtime& ort() const { return ort_; }
  const std::shared_ptr<Device>& device() const { return device_; }
  size_t input_count() const { return input_count_; }
  Executable& executable() { return executable_; }

 private:
  Runtime ort_;
  std::shared_ptr<Device> device_;
  size_t input_count_;
  Executable executable_;
};

std::unique_ptr<FusedNode> compile_partition(const NodeSetting& setting, const OnnxGraph& graph);

}  // namespace vulkite::provider
