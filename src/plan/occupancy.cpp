#include "plan/occupancy.h"

#include <algorithm>
#include <optional>
#include <span>

namespace vulkite {
namespace {

using ByteRange = std::pair<uint64_t, uint64_t>;

// The fewest nodes that together hold these levels.
template <class Visit>
void for_nodes_within(size_t levels, Lifetime lifetime, const Visit& visit) {
  for (size_t low = levels + lifetime.first, end = levels + lifetime.last + 1; low < end;
       low /= 2, end /= 2) {
    if (low % 2 != 0) visit(low++);
    if (end % 2 != 0) visit(--end);
  }
}

template <class Visit>
void for_nodes_above(size_t levels, size_t level, const Visit& visit) {
  for (size_t node = levels + level; node > 0; node /= 2) visit(node);
}

void join_range(std::vector<ByteRange>& ranges, ByteRange added) {
  const auto first = std::ranges::lower_bound(ranges, added.first, {}, &ByteRange::second);
  const auto end = std::ranges::upper_bound(ranges, added.second, {}, &ByteRange::first);
  if (first != end) {
    added = {std::min(added.first, first->first), std::max(added.second, std::prev(end)->second)};
  }
  ranges.insert(ranges.erase(first, end), added);
}

uint64_t tightest_gap(std::span<ByteRange> taken, uint64_t size_bytes) {
  std::ranges::sort(taken);
  std::optional<ByteRange> best;
  uint64_t free_from = 0;
  for (const auto& [begin, end] : taken) {
    if (begin >= free_from + size_bytes &&
        (!best || begin - free_from < best->second - best->first)) {
      best = {free_from, begin};
    }
    free_from = std::max(free_from, end);
  }
  return best ? best->first : free_from;
}

}  // namespace

uint64_t Occupancy::take(Lifetime lifetime, uint64_t size_bytes) {
  taken_.clear();
  for_nodes_within(levels_, lifetime, [&](size_t node) { taken_.append_range(starting_[node]); });
  for_nodes_above(levels_, lifetime.first,
                  [&](size_t node) { taken_.append_range(spanning_[node]); });
  const uint64_t offset_bytes = tightest_gap(taken_, size_bytes);
  const ByteRange range{offset_bytes, offset_bytes + size_bytes};
  for_nodes_within(levels_, lifetime, [&](size_t node) { join_range(spanning_[node], range); });
  for_nodes_above(levels_, lifetime.first,
                  [&](size_t node) { join_range(starting_[node], range); });
  return offset_bytes;
}

}  // namespace vulkite
