#include "plan/schedule.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace vulkite {
namespace {

constexpr Shader kShader{.name = "never compiled"};
constexpr uint64_t kKibibyte = 1024;

class Builder {
 public:
  Builder() { program.add_storage({.kind = Storage::Kind::kInput, .size_bytes = kKibibyte}); }

  // Adds a dispatch that reads these storages, and returns the new one that it writes.
  size_t add(uint64_t size_bytes, const std::vector<size_t>& reads) {
    Dispatch dispatch(kShader, 1, {}, {});
    dispatch.bindings = {program.add_storage({.size_bytes = size_bytes})};
    for (const size_t storage : reads) dispatch.bindings.push_back({.storage = storage});
    program.dispatches.push_back(std::move(dispatch));
    return program.storages.size() - 1;
  }

  Program program{{}, 0};
};

// Dispatch i writes storage i + 1. Sizes run from a byte to more than a level may share.
Program random_program(unsigned seed) {
  std::mt19937 random(seed);
  Builder builder;
  for (size_t count = 1 + random() % 40, index = 0; index < count; ++index) {
    std::vector<size_t> reads(1 + random() % 3);
    const size_t reach = std::min<size_t>(index + 1, random() % 4 == 0 ? 40 : 3);
    for (size_t& storage : reads) storage = index - random() % reach;
    const uint64_t limit_bytes = uint64_t{16} << (random() % 21);
    builder.add(1 + random() % limit_bytes, reads);
  }
  return builder.program;
}

// By storage, the level of the last dispatch that binds it.
std::vector<size_t> last_uses(const Program& program, const Schedule& planned) {
  std::vector<size_t> last(program.storages.size());
  for (size_t index = 0; index < program.dispatches.size(); ++index) {
    for (const Region& region : program.dispatches[index].bindings) {
      last[region.storage] = std::max(last[region.storage], planned.levels[index]);
    }
  }
  return last;
}

TEST(Schedule, ABarrierStandsBetweenEachWriterAndItsReaders) {
  for (unsigned seed = 0; seed < 500; ++seed) {
    const Program program = random_program(seed);
    const Schedule planned = schedule(program);
    for (size_t index = 0; index < program.dispatches.size(); ++index) {
      for (const Region& read : std::span(program.dispatches[index].bindings).subspan(1)) {
        if (read.storage == 0) continue;
        ASSERT_LT(planned.levels[read.storage - 1], planned.levels[index]) << "seed " << seed;
      }
    }
  }
}

TEST(Schedule, StoragesShareBytesOnlyAcrossABarrier) {
  size_t reuses = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    const Program program = random_program(seed);
    const Schedule planned = schedule(program);
    const std::vector<size_t> last = last_uses(program, planned);
    const auto& begin = planned.offsets_bytes;
    const auto end = [&](size_t index) {
      return begin[index] + program.storages[index].size_bytes;
    };
    for (size_t a = 1; a < program.storages.size(); ++a) {
      ASSERT_EQ(begin[a] % kTensorAlignmentBytes, 0U) << "seed " << seed;
      ASSERT_LE(end(a), planned.arena_bytes) << "seed " << seed;
      for (size_t b = 1; b < a; ++b) {
        if (end(a) <= begin[b] || end(b) <= begin[a]) continue;
        ASSERT_TRUE(last[a] < planned.levels[b - 1] || last[b] < planned.levels[a - 1])
            << "seed " << seed;
        ++reuses;
      }
    }
  }
  EXPECT_GT(reuses, 1000U);
}

TEST(Schedule, AChainTakesRoomForTwo) {
  Builder builder;
  for (size_t storage = 0; storage < 10;) storage = builder.add(4 * kKibibyte, {storage});
  const Schedule planned = schedule(builder.program);
  EXPECT_EQ(planned.arena_bytes, 8 * kKibibyte);
  EXPECT_EQ(planned.peak_live_bytes, 9 * kKibibyte);  // with the input
}

TEST(Schedule, BranchesShareALevelOnlyIfTheyAreSmall) {
  const auto levels = [](uint64_t size_bytes) {
    Builder builder;
    builder.add(size_bytes, {builder.add(size_bytes, {0}), builder.add(size_bytes, {0})});
    return schedule(builder.program).levels;
  };
  EXPECT_EQ(levels(kKibibyte), (std::vector<size_t>{0, 0, 1}));
  EXPECT_EQ(levels(kKibibyte * kKibibyte * kKibibyte), (std::vector<size_t>{0, 1, 2}));
}

}  // namespace
}  // namespace vulkite
