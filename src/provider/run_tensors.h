#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "plan/executable.h"
#include "provider/address_space.h"
#include "provider/data_transfer.h"

namespace vulkite::provider {

// The tensors of one run. The engine uses them where they are, but for those that it cannot: one
// on another device, which ONNX Runtime's labels do not always reveal, a caller's view into the
// middle of a buffer, one in an app's memory without the padding that kernels touch, or an output
// in an input's memory. Each of those gets a stand-in and a copy.
class RunTensors {
 public:
  RunTensors(const Runtime& ort, const std::shared_ptr<Device>& device)
      : ort_(ort), device_(&device) {}

  DeviceTensor input(const OrtValue* tensor) {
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

  BufferPlace output(const OrtValue* tensor) {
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
  const std::shared_ptr<Device>* device_;
  std::vector<DeviceRange> inputs_;
  std::vector<std::unique_ptr<Buffer>> stand_ins_;
  std::vector<std::pair<BufferPlace, DeviceRange>> copies_out_;
};

}  // namespace vulkite::provider
