#include "provider/decoder_node.h"

#include <bit>

#include "base/arithmetic.h"
#include "kernels/language/cached_attention.h"
#include "provider/profiler.h"
#include "provider/queued_run.h"
#include "vulkan/device.h"

namespace vulkite::provider {
namespace {

constexpr size_t kSuppliedInputs = 4;

// Coarse, since each value has a plan of its own. A token has two: for a short context, and for all
// that the cache can hold.
int64_t most_keys_for(int64_t end, int64_t tokens, int64_t capacity) {
  if (end <= kMostUnsplitKeys) return kMostUnsplitKeys;
  const auto rounded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(end)));
  return tokens == 1 && capacity >= end ? capacity : rounded;
}

}  // namespace

DecoderNode::DecoderNode(const NodeSetting& setting, Decoder decoder)
    : FusedNode(setting, decoder.graph),
      decoder_(std::move(decoder)),
      is_cache_input_(decoder_.graph.inputs.size() - kSuppliedInputs),
      is_cache_output_(decoder_.outputs.size()) {
  decoder_.graph = {};  // it borrows the model's constants
  for (const Decoder::Cache& cache : decoder_.caches) {
    is_cache_input_[cache.past] = true;
    is_cache_output_[cache.present] = true;
  }
}

void DecoderNode::compute(OrtKernelContext* context) {
  finish_queued_partition();
  const std::scoped_lock lock(mutex_);
  std::vector<const OrtValue*> inputs(is_cache_input_.size());
  for (size_t index = 0; index < inputs.size(); ++index) inputs[index] = get_input(context, index);
  const DecoderStep step(ort(), decoder_, inputs);
  std::vector<OrtValue*> presents;
  presents.reserve(decoder_.caches.size());
  for (const Decoder::Cache& cache : decoder_.caches) {
    presents.push_back(get_output(context, cache.present, step.present_shape(presents.size())));
  }
  const Run run{context, inputs, presents, step};
  const std::unique_ptr<Tensors> tensors = open(run);
  run_slices(run, *tensors);
  tensors->finish();
}

void DecoderNode::run_slices(const Run& run, Tensors& tensors) {
  const DecoderStep& step = run.step;
  std::vector<DeviceTensor> inputs(run.inputs.size() + kSuppliedInputs);
  const bool in_place = tensors.open_caches(inputs);
  for (size_t index = 0; index < run.inputs.size(); ++index) {
    if (is_cache_input_[index]) continue;
    const std::span<const int64_t> shape = ort().shape(run.inputs[index]);
    inputs[index] = std::ranges::contains(decoder_.unread_inputs, index)
                        ? DeviceTensor{.shape = {0}}
                        : DeviceTensor{tensors.input(index), {shape.begin(), shape.end()}};
  }
  int64_t capacity = 0;
  for (const Decoder::Cache& cache : decoder_.caches) {
    capacity = std::max(capacity, inputs[cache.past].shape[2]);
  }

  const int64_t most_tokens = in_place ? step.slice_tokens(device()->abilities()) : step.tokens();
  for (Slice slice; slice.first < step.tokens(); slice.first += slice.tokens) {
    const int64_t earlier_tokens =
        std::exchange(slice.tokens, std::min(most_tokens, step.tokens() - slice.first));
    for (const size_t index : decoder_.token_inputs) {
      if (slice.tokens == step.tokens()) break;
      const auto size_bytes = ort().get<size_t>(ort()->GetTensorSizeInBytes, run.inputs[index]);
      inputs[index].place.offset_bytes += size_bytes / step.tokens() * earlier_tokens;
      inputs[index].shape[1] = slice.tokens;
    }
    supply(step, slice, std::span(inputs).last(kSuppliedInputs));
    const int64_t end = step.end() - step.tokens() + slice.first + slice.tokens;
    int64_t most_keys = most_keys_for(end, slice.tokens, capacity);
    if (!in_place) most_keys = step.fewest_rows().value_or(most_keys);
    inputs.back().shape = {0, most_keys, in_place ? 1 : 0};

    const auto allocate = [&](size_t index, std::span<const int64_t> shape) {
      const bool is_written = index < is_cache_output_.size() && is_cache_output_[index];
      return in_place && is_written ? BufferPlace{}
                                    : place_output(run, tensors, slice, index, shape);
    };
    PendingRun pending = executable().run(inputs, allocate, claim_profiled_times());
    tensors.finish_slice(pending, slice);
  }
}

void DecoderNode::supply(const DecoderStep& step, const Slice& slice,
                         std::span<DeviceTensor> supplied) {
  supplied_words_.clear();
  const auto arrays = step.supplied_for(slice);
  for (size_t index = 0; index < arrays.size(); ++index) {
    const size_t start = round_up(supplied_words_.size(), kTensorAlignmentBytes / sizeof(int32_t));
    supplied_words_.resize(start);
    supplied_words_.insert(supplied_words_.end(), arrays[index].begin(), arrays[index].end());
    supplied[index] = {{.offset_bytes = start * sizeof(int32_t)},
                       {step.batch(), std::ssize(arrays[index]) / step.batch()}};
  }
  const auto bytes = std::as_bytes(std::span(supplied_words_));
  if (!supplied_ || supplied_->size_bytes() < bytes.size()) {
    supplied_ = std::make_unique<Buffer>(device(), bytes.size());
  }
  supplied_->upload(0, bytes);
  for (DeviceTensor& tensor : supplied) tensor.place.buffer = supplied_.get();
}

BufferPlace DecoderNode::place_output(const Run& run, Tensors& tensors, const Slice& slice,
                                      size_t index, std::span<const int64_t> shape) {
  if (index >= decoder_.outputs.size()) {
    return tensors.new_rows(index - decoder_.outputs.size(), slice);
  }
  const int64_t tokens = run.step.tokens();
  const bool is_part = slice.tokens < tokens && decoder_.outputs[index] == TokenRole::kEach;
  Sizes whole(shape.begin(), shape.end());
  if (is_part) whole[1] = tokens;
  OrtValue* tensor = get_output(run.context, index, whole);
  const auto size_bytes = ort().get<size_t>(ort()->GetTensorSizeInBytes, tensor);
  if (!is_part) return tensors.output(index, tensor, 0, size_bytes);
  const uint64_t token_bytes = size_bytes / tokens;
  return tensors.output(index, tensor, slice.first * token_bytes, slice.tokens * token_bytes);
}

}  // namespace vulkite::provider
