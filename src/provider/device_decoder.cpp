// A decoder whose tensors are on the device. Caches whose past is bound as their present are
// changed in place.

#include <map>

#include "provider/decoder_node.h"
#include "provider/run_tensors.h"

namespace vulkite::provider {
namespace {

class DeviceDecoder : public DecoderNode {
 public:
  using DecoderNode::DecoderNode;

 protected:
  std::unique_ptr<Tensors> open(const Run& run) override {
    return std::make_unique<OnDevice>(*this, run);
  }

 private:
  class OnDevice : public Tensors {
   public:
    OnDevice(const DeviceDecoder& node, const Run& run)
        : node_(node), run_(run), tensors_(node.ort(), node.device()) {}

    bool open_caches(std::span<DeviceTensor> inputs) override {
      bool in_place = true;
      for (size_t index = 0; index < run_.presents.size(); ++index) {
        const Decoder::Cache& cache = node_.decoder().caches[index];
        const DeviceTensor& past = inputs[cache.past] = tensors_.input(run_.inputs[cache.past]);
        const BufferPlace present = locate(node_.ort(), run_.presents[index]).place;
        in_place = in_place && past.place.buffer == present.buffer &&
                   past.place.offset_bytes == present.offset_bytes &&
                   run_.step.end() <= past.shape[2];
      }
      return in_place;
    }

    BufferPlace input(size_t index) override { return tensors_.input(run_.inputs[index]).place; }

    BufferPlace output(size_t index, OrtValue* tensor, uint64_t offset_bytes,
                       uint64_t /*size_bytes*/) override {
      if (!outputs_.contains(index)) outputs_[index] = tensors_.output(tensor);
      return {outputs_[index].buffer, outputs_[index].offset_bytes + offset_bytes};
    }

    BufferPlace new_rows(size_t /*layer*/, const Slice& /*slice*/) override {
      fail(ErrorCode::kInternal, "a cache on the device has no rows to send to the host");
    }

    void finish_slice(PendingRun& run, const Slice& /*slice*/) override { run.finish(); }
    void finish() override { tensors_.finish_outputs(); }

   private:
    const DeviceDecoder& node_;
    const Run& run_;
    RunTensors tensors_;
    std::map<size_t, BufferPlace> outputs_;
  };
};

}  // namespace

std::unique_ptr<FusedNode> make_device_decoder(const NodeSetting& setting, Decoder decoder) {
  return std::make_unique<DeviceDecoder>(setting, std::move(decoder));
}

}  // namespace vulkite::provider
