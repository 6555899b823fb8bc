#include "plan/schedule.h"

#include <map>
#include <numeric>

#include "base/arithmetic.h"
#include "plan/occupancy.h"

namespace vulkite {
namespace {

// Running early saves a barrier but keeps a result alive for longer. So a dispatch moves back only
// a few levels, and only into one that is small enough for a barrier to matter.
constexpr size_t kMaxLevelsBack = 3;
constexpr uint64_t kMaxSharedLevelBytes = uint64_t{8} << 20U;

std::vector<size_t> assign_levels(const Program& program) {
  std::vector<size_t> levels;
  std::vector<size_t> ready_at(program.storages.size());
  std::vector<uint64_t> written_bytes;  // by level
  for (const Dispatch& dispatch : program.dispatches) {
    size_t level = written_bytes.size() - std::min(written_bytes.size(), kMaxLevelsBack);
    for (const Region& read : std::span(dispatch.bindings).subspan(1)) {
      level = std::max(level, ready_at[read.storage]);
    }
    const Region& written = dispatch.bindings[0];
    while (level < written_bytes.size() &&
           written_bytes[level] + written.size_bytes > kMaxSharedLevelBytes) {
      ++level;
    }
    if (level == written_bytes.size()) written_bytes.push_back(0);
    written_bytes[level] += written.size_bytes;
    for (size_t binding = 0; binding < dispatch.bindings.size(); ++binding) {
      if (dispatch.writes(binding)) ready_at[dispatch.bindings[binding].storage] = level + 1;
    }
    levels.push_back(level);
  }
  return levels;
}

// By storage, given a time for each dispatch.
std::vector<Lifetime> find_lifetimes(const Program& program, std::span<const size_t> times) {
  std::vector<Lifetime> lifetimes(program.storages.size());
  for (size_t index = 0; index < times.size(); ++index) {
    for (const Region& region : program.dispatches[index].bindings) {
      Lifetime& lifetime = lifetimes[region.storage];
      lifetime = {std::min(lifetime.first, times[index]), std::max(lifetime.last, times[index])};
    }
  }
  return lifetimes;
}

uint64_t find_peak(const Program& program) {
  std::vector<size_t> times(program.dispatches.size());
  std::ranges::iota(times, 0);
  const std::vector<Lifetime> lifetimes = find_lifetimes(program, times);
  std::vector<int64_t> changes(times.size() + 1);
  for (size_t index = 0; index < lifetimes.size(); ++index) {
    const Storage& storage = program.storages[index];
    auto [first, last] = lifetimes[index];
    if (storage.kind == Storage::Kind::kWeights || storage.kind == Storage::Kind::kTable ||
        first > last)
      continue;
    if (storage.kind == Storage::Kind::kInput) first = 0;
    if (storage.kind != Storage::Kind::kArena) last = times.size() - 1;
    changes[first] += static_cast<int64_t>(storage.size_bytes);
    changes[last + 1] -= static_cast<int64_t>(storage.size_bytes);
  }
  std::partial_sum(changes.begin(), changes.end(), changes.begin());
  return static_cast<uint64_t>(std::ranges::max(changes));
}

// Largest first, each in the tightest gap among those that are alive with it.
void place(const Program& program, Schedule& schedule) {
  const std::vector<Lifetime> lifetimes = find_lifetimes(program, schedule.levels);
  std::multimap<uint64_t, size_t, std::greater<>> by_size;
  for (size_t index = 0; index < lifetimes.size(); ++index) {
    const Storage& storage = program.storages[index];
    if (storage.kind != Storage::Kind::kArena || lifetimes[index].first == SIZE_MAX) continue;
    by_size.emplace(round_up(std::max<uint64_t>(storage.size_bytes, 1), kTensorAlignmentBytes),
                    index);
  }

  schedule.offsets_bytes.resize(program.storages.size());
  Occupancy occupancy(schedule.levels.size());
  for (const auto& [size_bytes, index] : by_size) {
    const uint64_t offset_bytes = occupancy.take(lifetimes[index], size_bytes);
    schedule.offsets_bytes[index] = offset_bytes;
    schedule.arena_bytes = std::max(schedule.arena_bytes, offset_bytes + size_bytes);
  }
}

}  // namespace

Schedule schedule(const Program& program) {
  Schedule result{.levels = assign_levels(program), .peak_live_bytes = find_peak(program)};
  place(program, result);
  return result;
}

}  // namespace vulkite
