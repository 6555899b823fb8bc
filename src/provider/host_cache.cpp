#include "provider/host_cache.h"

#include <algorithm>

namespace vulkite::provider {

void HostCache::carry_over(const DecoderStep& step) const {
  for (int64_t plane = 0; plane < planes_; ++plane) {
    const int64_t count = step.past(sequence_of(plane));
    const int64_t dropped = size_.evicted(count + step.tokens()) - size_.evicted(count);
    std::span kept = past_rows(plane, count);
    kept = kept.subspan(std::min<size_t>(dropped * row_bytes_, kept.size()));
    const std::span rows = present_plane(plane);
    if (kept.data() != rows.data()) std::ranges::copy(kept, rows.begin());
    if (!is_shared()) std::ranges::fill(rows.subspan(kept.size()), std::byte{});
  }
}

}  // namespace vulkite::provider
