#include "provider/fused_node.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "provider/address_space.h"
#include "provider/data_transfer.h"
#include "provider/profiler.h"
#include "provider/queued_run.h"

namespace vulkite::provider {
namespace {

// The tensors of one run. The engine uses them where they are, but for those that it cannot: one
// on another device, which ONNX Runtime's labels do not always reveal, a caller's view into the
// middle of a buffer, one in an app's memory without the padding that kernels touch, or an output
// in an input's memory. Each of those gets a stand-in and a copy.
class RunTensors {
 public:
  RunTensors(const Runtime& ort, OrtKernelContext* context, const std::shared_ptr<Device>& device)
      : ort_(ort), context_(context), device_(&device) {}

  DeviceTensor input(size_t index) {
    const auto* tensor = ort_.get<const OrtValue*>(ort_->KernelContext_GetInput, context_, index);
    const std::span<const int64_t> shape = ort_.shape(tensor);
    const DeviceRange range = locate(ort_, tensor);
    inputs_.push_back(range);
    DeviceTensor input{.place = range.place, .shape = {shape.begin(), shape.end()}};
    if (!is_usable(range)) {
      input.place = make_stand_in(range.size_bytes);
      copy_between_buffers(range.place, input.place, range.size_bytes);
    }
    return input;
  }

  BufferPlace output(size_t index, std::span<const int64_t> shape) {
    const auto* tensor = ort_.get<OrtValue*>(ort_->KernelContext_GetOutput, context_, index,
                                             shape.data(), shape.size());
    const DeviceRange range = locate(ort_, tensor);
    if (is_usable(range) && !pads_into_app(range) && !overlaps_input(range)) return range.place;
    return copies_out_.emplace_back(make_stand_in(range.size_bytes), range).first;
  }

  bool has_copies_out() const { return !copies_out_.empty(); }

  void finish_outputs() const {
    for (const auto& [stand_in, output] : copies_out_) {
      copy_between_buffers(stand_in, output.place, output.size_bytes);
    }
  }

 private:
  bool is_usable(const DeviceRange& range) const {
    const auto [buffer, offset_bytes] = range.place;
    return buffer == nullptr ||
           (&buffer->device() == device_->get() && offset_bytes % kTensorAlignmentBytes == 0 &&
            offset_bytes + round_up(range.size_bytes, kTensorAlignmentBytes) <=
                buffer->size_bytes());
  }

  static bool pads_into_app(const DeviceRange& output) {
    return output.size_bytes % kTensorAlignmentBytes != 0 && output.place.buffer->is_imported();
  }

  bool overlaps_input(const DeviceRange& output) const {
    return std::ranges::any_of(inputs_, [&](const DeviceRange& input) {
      return input.place.buffer == output.place.buffer &&
             input.place.offset_bytes < output.place.offset_bytes + output.size_bytes &&
             output.place.offset_bytes < input.place.offset_bytes + input.size_bytes;
    });
  }

  BufferPlace make_stand_in(uint64_t size_bytes) {
    return {.buffer =
                stand_ins_.emplace_back(std::make_unique<Buffer>(*device_, size_bytes)).get()};
  }

  Runtime ort_;
  OrtKernelContext* context_;
  const std::shared_ptr<Device>* device_;
  std::vector<DeviceRange> inputs_;
  std::vector<std::unique_ptr<Buffer>> stand_ins_;
  std::vector<std::pair<BufferPlace, DeviceRange>> copies_out_;
};

}  // namespace

FusedNode::FusedNode(const Runtime& ort, std::shared_ptr<Device> device,
                     std::shared_ptr<Arena> arena, const OnnxGraph& graph,
                     const EngineOptions& options)
    : OrtNodeComputeInfo{},
      ort_(ort),
      device_(std::move(device)),
      input_count_(graph.inputs.size()),
      executable_(device_, std::move(arena), graph, options) {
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

void FusedNode::compute(OrtKernelContext* context) {
  finish_queued_partition();
  RunTensors tensors(ort_, context, device_);
  std::vector<DeviceTensor> inputs;
  inputs.reserve(input_count_);
  for (size_t index = 0; index < input_count_; ++index) inputs.push_back(tensors.input(index));
  const auto allocate_output = [&tensors](size_t index, std::span<const int64_t> shape) {
    return tensors.output(index, shape);
  };
  PendingRun pending = executable_.run(inputs, allocate_output, claim_profiled_times());
  if (QueuedRun::current() != nullptr && !tensors.has_copies_out()) {
    *QueuedRun::current() = std::move(pending);
    return;
  }
  pending.finish();
  tensors.finish_outputs();
}

}  // namespace vulkite::provider
