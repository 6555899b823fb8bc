#pragma once

#include <mutex>

#include "provider/decoder_step.h"
#include "provider/fused_node.h"

namespace vulkite::provider {

// A partition that is a step of a language model. It feeds a long prompt through in slices.
class DecoderNode : public FusedNode {
 public:
  DecoderNode(const NodeSetting& setting, Decoder decoder);

 protected:
  // Where the tensors of one run are.
  class Tensors {
   public:
    virtual ~Tensors() = default;

    // Sets those of `inputs` that are caches. Returns whether they are to be changed in place.
    virtual bool open_caches(std::span<DeviceTensor> inputs) = 0;
    virtual BufferPlace input(size_t index) = 0;
    // `offset_bytes` and `size_bytes` are the slice's share of a tensor.
    virtual BufferPlace output(size_t index, OrtValue* tensor, uint64_t offset_bytes,
                               uint64_t size_bytes) = 0;
    virtual BufferPlace new_rows(size_t layer, const Slice& slice) = 0;
    virtual void finish_slice(PendingRun& run, const Slice& slice) = 0;
    virtual void finish() = 0;
  };

  struct Run {
    OrtKernelContext* context;
    std::span<const OrtValue* const> inputs;
    std::span<OrtValue* const> presents;  // by cache
    const DecoderStep& step;
  };

  virtual std::unique_ptr<Tensors> open(const Run& run) = 0;

  const Decoder& decoder() const { return decoder_; }

  void compute(OrtKernelContext* context) override;

 private:
  void run_slices(const Run& run, Tensors& tensors);
  void supply(const DecoderStep& step, const Slice& slice, std::span<DeviceTensor> supplied);
  BufferPlace place_output(const Run& run, Tensors& tensors, const Slice& slice, size_t index,
                           std::span<const int64_t> shape);

  Decoder decoder_;
  std::vector<bool> is_cache_input_;
  std::vector<bool> is_cache_output_;
  std::mutex mutex_;
  std::vector<int32_t> supplied_words_;
  std::unique_ptr<Buffer> supplied_;
};

std::unique_ptr<FusedNode> make_device_decoder(const NodeSetting& setting, Decoder decoder);
std::unique_ptr<FusedNode> make_host_decoder(const NodeSetting& setting, Decoder decoder);

}  // namespace vulkite::provider
