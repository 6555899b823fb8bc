#pragma once

#include <array>
#include <span>

#include "base/elements.h"
#include "ops/cache_step.h"
#include "passes/decoder.h"
#include "plan/executable.h"
#include "provider/runtime.h"
#include "vulkan/adapter.h"

namespace vulkite::provider {

// The tokens of a run that go through the model together.
struct Slice {
  int64_t first = 0;
  int64_t tokens = 0;
};

// The lengths of one run of a decoder, read and checked on the host before anything is changed.
class DecoderStep {
 public:
  DecoderStep(const Runtime& ort, const Decoder& decoder, std::span<const OrtValue* const> inputs);

  int64_t batch() const { return step_.batch; }
  int64_t tokens() const { return step_.tokens; }
  // Of each sequence: the keys before the new tokens, and those that count after them.
  int64_t past(int64_t sequence) const { return pasts_[sequence]; }
  const Elements& counts() const { return counts_; }
  // The rows of a cache that the run may reach, were none evicted.
  int64_t end() const { return std::ranges::max(pasts_) + tokens(); }

  // By the decoder's cache.
  const Sizes& present_shape(size_t cache) const { return present_shapes_[cache]; }
  // The fewest rows of those that do not evict. Any that has more has as many as its past.
  std::optional<int64_t> fewest_rows() const { return fewest_rows_; }

  // A length that bounds a prompt's tensors, or all the tokens if they cannot be sliced.
  int64_t slice_tokens(const Abilities& abilities) const;

  // The decoder's `lengths`, `positions` and `last_tokens`.
  std::array<std::vector<int32_t>, 3> supplied_for(const Slice& slice) const;

 private:
  void read_mask(std::span<const int64_t> shape, const Elements& mask);
  void check_cache(const Decoder::Cache& cache, std::span<const int64_t> past);

  const Decoder& decoder_;
  CacheStep step_;
  Elements pasts_;
  Elements counts_;
  Elements mask_ends_;
  std::vector<Sizes> present_shapes_;
  std::optional<int64_t> fewest_rows_;
  bool inputs_agree_ = true;
};

}  // namespace vulkite::provider
