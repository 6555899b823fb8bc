#include "provider/decoder_step.h"

#include <fmt/ranges.h>

#include <bit>
#include <cstring>

#include "provider/address_space.h"
#include "vulkan/device.h"

namespace vulkite::provider {
namespace {

// Enough rows to fill a large GPU. The least keeps each slice of a tensor aligned.
constexpr uint64_t kMostSliceTokens = 2048;
constexpr uint64_t kLeastSliceTokens = kTensorAlignmentBytes / 2;
constexpr uint64_t kMostSliceBytes = uint64_t{128} << 20U;

// Of int32 or int64, wherever it is.
Elements read_integers(const Runtime& ort, const OrtValue* tensor) {
  const auto size_bytes = ort.get<size_t>(ort->GetTensorSizeInBytes, tensor);
  const auto count = static_cast<size_t>(element_count(ort.shape(tensor)));
  Elements wide(count);
  std::vector<int32_t> narrow(size_bytes == 4 * count ? count : 0);
  const auto bytes = narrow.empty() ? std::as_writable_bytes(std::span(wide))
                                    : std::as_writable_bytes(std::span(narrow));
  if (count == 0) return wide;
  if (ort.ep().MemoryDevice_GetDeviceType(ort.ep().Value_GetMemoryDevice(tensor)) ==
      OrtMemoryInfoDeviceType_CPU) {
    std::memcpy(bytes.data(), ort.get<const void*>(ort->GetTensorData, tensor), size_bytes);
  } else {
    const BufferPlace place = locate(ort, tensor).place;
    place.buffer->download(place.offset_bytes, bytes);
  }
  std::ranges::copy(narrow, wide.begin());
  return wide;
}

}  // namespace

DecoderStep::DecoderStep(const Runtime& ort, const Decoder& decoder,
                         std::span<const OrtValue* const> inputs)
    : decoder_(decoder) {
  const std::span<const int64_t> leader = ort.shape(inputs[decoder.token_inputs[0]]);
  require(leader.size() >= 2, "the tokens have the shape {}", leader);
  step_ = {.batch = leader[0], .tokens = leader[1]};
  for (const size_t index : decoder.token_inputs) {
    const std::span<const int64_t> shape = ort.shape(inputs[index]);
    inputs_agree_ =
        inputs_agree_ && shape.size() >= 2 && shape[1] == tokens() && shape[0] == batch();
  }

  if (decoder.mask) {
    read_mask(ort.shape(inputs[*decoder.mask]), read_integers(ort, inputs[*decoder.mask]));
  } else {
    counts_ = read_integers(ort, inputs[decoder.last_keys]);
    for (int64_t& count : counts_) ++count;
    const Elements total = read_integers(ort, inputs[decoder.total]);
    require(total.size() == 1, "the total length is not a scalar");
    step_.total = total[0];
  }
  require(std::ssize(counts_) == batch(), "there are lengths for {} sequences, and tokens for {}",
          counts_.size(), batch());
  require(step_.total <= decoder.context, "{} tokens do not fit the model's context of {}",
          step_.total, decoder.context);

  present_shapes_.reserve(decoder.caches.size());
  for (const Decoder::Cache& cache : decoder.caches) {
    check_cache(cache, ort.shape(inputs[cache.past]));
  }
  for (int64_t& count : counts_) {
    pasts_.push_back(step_.is_first() ? 0 : count - tokens());
    count = std::min(count, pasts_.back() + tokens());
  }
}

void DecoderStep::read_mask(std::span<const int64_t> shape, const Elements& mask) {
  require(shape.size() == 2 && !mask.empty(), "the attention mask has the shape {}", shape);
  for (size_t start = 0; start < mask.size(); start += shape[1]) {
    std::span row = std::span(mask).subspan(start, shape[1]);
    while (!row.empty() && row.back() == 0) row = row.first(row.size() - 1);
    mask_ends_.push_back(std::ssize(row));
    uint32_t count = 0;  // it wraps round, as the model's cast to int32 would
    for (const int64_t entry : row) count += static_cast<uint32_t>(entry);
    counts_.push_back(static_cast<int32_t>(count));
  }
  step_.total = decoder_.total_is_width ? shape[1] : std::ranges::max(counts_);
}

void DecoderStep::check_cache(const Decoder::Cache& cache, std::span<const int64_t> past) {
  require(past.size() == 4 && past[0] == batch() && past[1] == cache.heads && past[3] > 0,
          "a cache has the shape {}, for {} sequences of {} heads", past, batch(), cache.heads);
  const CacheSize size{past[2], cache.evicting_window};
  const auto [least, greatest] = step_.last_keys(size);
  for (const int64_t count : counts_) {
    require(count > least && count <= greatest + 1,
            "a sequence has {} tokens, which is outside [{}, {}]", count, least + 1, greatest + 1);
  }
  const int64_t rows = step_.present_rows(size);
  present_shapes_.push_back({past[0], past[1], rows, past[3]});
  if (size.window == 0) fewest_rows_ = std::min(fewest_rows_.value_or(rows), rows);
}

int64_t DecoderStep::slice_tokens(const Abilities& abilities) const {
  const auto is_cache = [&](size_t output) {
    return std::ranges::contains(decoder_.caches, output, &Decoder::Cache::present);
  };
  if (std::cmp_less_equal(tokens(), kLeastSliceTokens) || batch() > 1 || !inputs_agree_ ||
      counts_[0] != end() || (decoder_.mask && mask_ends_[0] != end())) {
    return tokens();
  }
  for (size_t output = 0; output < decoder_.outputs.size(); ++output) {
    if (decoder_.outputs[output] == TokenRole::kOther && !is_cache(output)) return tokens();
  }
  const uint64_t fitting =
      std::min(kMostSliceBytes, abilities.max_buffer_range_bytes) / decoder_.widest_token_bytes;
  return static_cast<int64_t>(
      std::clamp(std::bit_floor(fitting), kLeastSliceTokens, kMostSliceTokens));
}

std::array<std::vector<int32_t>, 3> DecoderStep::supplied_for(const Slice& slice) const {
  std::vector<int32_t> lengths;
  std::vector<int32_t> positions;
  std::vector<int32_t> last_tokens;
  for (int64_t sequence = 0; sequence < batch(); ++sequence) {
    const int64_t start = past(sequence) + slice.first;
    lengths.push_back(static_cast<int32_t>(start));
    lengths.push_back(static_cast<int32_t>(counts_[sequence]));
    for (int64_t token = 0; token < slice.tokens; ++token) {
      positions.push_back(static_cast<int32_t>(start + token));
    }
    const int64_t mask_end = decoder_.mask ? mask_ends_[sequence] : 0;
    last_tokens.push_back(static_cast<int32_t>(std::clamp<int64_t>(mask_end, 1, slice.tokens) - 1));
  }
  return {lengths, positions, last_tokens};
}

}  // namespace vulkite::provider
