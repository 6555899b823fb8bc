#pragma once
// GroupQueryAttention's rules for the lengths of a run and of its caches.

#include "ops/call.h"

namespace vulkite {

// The window of a node whose cache holds only the latest keys, or 0.
inline int64_t evicting_window(const OnnxNode& node) {
  const bool evicts = node.attribute<int64_t>("sliding_window_cache", 0) != 0;
  return evicts ? node.attribute<int64_t>("local_window_size", -1) : 0;
}

struct CacheSize {
  // How many of `count` keys the cache no longer holds. It drops them in batches.
  template <class Count>
  Count evicted(const Count& count, Count (*larger)(const Count&, const Count&)) const {
    const int64_t batch = rows - window + 1;
    return (larger(count - rows, 0) + (batch - 1)) / batch * batch;
  }

  int64_t evicted(int64_t count) const {
    const auto larger = [](const int64_t& a, const int64_t& b) { return std::max(a, b); };
    return window > 0 ? evicted<int64_t>(count, larger) : 0;
  }

  int64_t rows = 0;
  int64_t window = 0;  // see evicting_window()
};

struct CacheStep {
  // Then there is no past, and shorter sequences are padded.
  bool is_first() const { return tokens == total; }

  // Throws if the step does not suit the past.
  int64_t present_rows(const CacheSize& past) const {
    require(batch > 0 && tokens > 0, "it has no tokens");
    require(total >= tokens, "its total length is {}, and it has {} new tokens", total, tokens);
    require(is_first() || tokens == 1 || batch == 1,
            "only a batch of one can add several tokens to a past");
    require(past.rows >= past.window, "its cache of {} tokens cannot hold a window of {}",
            past.rows, past.window);
    if (past.window > 0) return past.rows;
    require(total <= past.rows || total == past.rows + tokens,
            "{} tokens do not fit its cache of {}", total, past.rows);
    return std::max(total, past.rows);
  }

  // The range of an entry of seqlens_k.
  std::pair<int64_t, int64_t> last_keys(const CacheSize& past) const {
    const int64_t rows = present_rows(past);
    return {is_first() && tokens <= rows ? 0 : tokens - 1,
            (past.window > 0 ? std::max(total, rows) : rows) - 1};
  }

  int64_t batch = 0;
  int64_t tokens = 0;
  int64_t total = 0;
};

// The inputs of GroupQueryAttention. CachedAttention, which a rewrite makes of it, has others in
// three places.
struct GroupedInput {
  static constexpr size_t kPastKey = 3;
  static constexpr size_t kPastValue = 4;
  static constexpr size_t kLastKeys = 5;
  static constexpr size_t kTotal = 6;
  static constexpr size_t kCosines = 7;
  static constexpr size_t kSines = 8;
  static constexpr size_t kQueryGain = 14;
  static constexpr size_t kKeyGain = 15;

  static constexpr size_t kLengths = kLastKeys;
  // An empty tensor, whose sizes are the only numbers that a plan depends on: 0, the most keys, and
  // 1 if the past is the present.
  static constexpr size_t kBounds = kTotal;
  static constexpr size_t kRotation = kCosines;
};

}  // namespace vulkite
