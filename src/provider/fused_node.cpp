#include "provider/fused_node.h"

#include <mutex>
#include <utility>
#include <vector>

#include "provider/decoder_node.h"
#include "provider/host_transfers.h"
#include "provider/profiler.h"
#include "provider/queued_run.h"
#include "provider/run_tensors.h"

namespace vulkite::provider {
namespace {

class DeviceNode : public FusedNode {
 public:
  using FusedNode::FusedNode;

 protected:
  void compute(OrtKernelContext* context) override {
    finish_queued_partition();
    RunTensors tensors(ort(), device());
    std::vector<DeviceTensor> inputs;
    inputs.reserve(input_count());
    for (size_t index = 0; index < input_count(); ++index) {
      inputs.push_back(tensors.input(get_input(context, index)));
    }
    const auto allocate_output = [&](size_t index, std::span<const int64_t> shape) {
      return tensors.output(get_output(context, index, shape));
    };
    PendingRun pending =
        executable().run(inputs, std::cref(allocate_output), claim_profiled_times());
    if (QueuedRun::current() != nullptr && !tensors.has_copies_out()) {
      *QueuedRun::current() = std::move(pending);
      return;
    }
    pending.finish();
    tensors.finish_outputs();
  }
};

class HostNode : public FusedNode {
 public:
  using FusedNode::FusedNode;

 protected:
  void compute(OrtKernelContext* context) override {
    const std::scoped_lock lock(mutex_);
    std::vector<DeviceTensor> inputs;
    for (size_t index = 0; index < input_count(); ++index) {
      const OrtValue* tensor = get_input(context, index);
      const std::span<const int64_t> shape = ort().shape(tensor);
      inputs.push_back(
          {transfers_.send(index, host_bytes(ort(), tensor)), {shape.begin(), shape.end()}});
    }
    transfers_.start_outputs();
    const auto allocate_output = [&](size_t index, std::span<const int64_t> shape) {
      const std::span bytes = writable_host_bytes(ort(), get_output(context, index, shape));
      const BufferPlace place = transfers_.reserve(bytes.size());
      transfers_.expect(place, bytes);
      return place;
    };
    PendingRun pending = executable().run(inputs, allocate_output, claim_profiled_times());
    transfers_.receive(pending);
    transfers_.trim();
  }

 private:
  std::mutex mutex_;
  HostTransfers transfers_{device()};
};

}  // namespace

FusedNode::FusedNode(const NodeSetting& setting, const OnnxGraph& graph)
    : OrtNodeComputeInfo{},
      ort_(setting.ort),
      device_(setting.device),
      input_count_(graph.inputs.size()),
      executable_(device_, setting.arena, graph, setting.options) {
  ort_version_supported = kApiVersion;
  CreateState = [](OrtNodeComputeInfo*, OrtNodeComputeContext*, void** state) -> OrtStatus* {
    *state = nullptr;
    return nullptr;
  };
  ReleaseState = [](OrtNodeComputeInfo*, void*) {};
  Compute = [](OrtNodeComputeInfo* self, void* /*state*/, OrtKernelContext* context) {
    auto& node = *static_cast<FusedNode*>(self);
    return node.ort_.guard([&] { node.compute(context); });
  };
}

std::unique_ptr<FusedNode> compile_partition(const NodeSetting& setting, const OnnxGraph& graph) {
  if (std::optional<Decoder> decoder = find_decoder(graph, setting.tensors_on_host)) {
    return setting.tensors_on_host ? make_host_decoder(setting, std::move(*decoder))
                                   : make_device_decoder(setting, std::move(*decoder));
  }
  if (setting.tensors_on_host) return std::make_unique<HostNode>(setting, graph);
  return std::make_unique<DeviceNode>(setting, graph);
}

}  // namespace vulkite::provider
