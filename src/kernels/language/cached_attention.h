#pragma once

#include "kernels/array/array.h"

namespace vulkite {

// Up to this many keys, one workgroup takes them all, which spares the dispatch that joins splits.
inline constexpr int64_t kMostUnsplitKeys = 256;

// Causal attention of new tokens over a cache that they join.
struct CachedAttention {
  Array packed;  // [batch, tokens, queries + keys + values]
  // [batch, heads, capacity, depth]. They are dense, nothing else may use their memory, and they
  // are changed in place.
  Array keys;
  Array values;
  Array lengths;          // int32 [batch, 2]: the keys before the new tokens, and all that count
  int64_t most_keys = 0;  // in any run of the plan
  std::optional<Array> rotation;  // [batch, tokens, 2 * pairs]: cosines, then sines
  bool interleaved = false;
  std::optional<Array> gains;  // [2 * depth], of an RMS norm of each query and each key
  float query_epsilon = 0;
  float key_epsilon = 0;
  float scale = 1;
  float softcap = 0;           // or none
  int64_t window = INT32_MAX;  // the keys that a token sees, with its own
};

struct Attended {
  Array output;    // [batch, tokens, queries]
  Array new_rows;  // [2, batch, heads, tokens, depth]: what the caches gained
};

// The depth is a multiple of 8, and the pairs of 4. Throws if a head is too deep for the device.
Attended attend_to_cache(const CachedAttention& attention);

}  // namespace vulkite
