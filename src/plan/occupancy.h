#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace vulkite {

// The levels in which a tensor is needed. One that never is has first > last.
struct Lifetime {
  size_t first = SIZE_MAX;
  size_t last = 0;
};

// Which bytes of an arena are taken in which levels. The time that a tensor takes to place hardly
// grows with its lifetime, or with the number that are alive with it.
class Occupancy {
 public:
  explicit Occupancy(size_t levels)
      : levels_(levels), starting_(2 * levels), spanning_(2 * levels) {}

  // Takes the tightest gap that is free throughout, or else the bytes after all that is taken.
  // Returns the offset.
  uint64_t take(Lifetime lifetime, uint64_t size_bytes);

 private:
  using Extents = std::vector<std::pair<uint64_t, uint64_t>>;  // begin and end, in bytes

  size_t levels_;
  // Two segment trees over the levels, whose extents are in order and joined where they touch.
  // Of two lifetimes that overlap, one spans the other's start.
  std::vector<Extents> starting_;
  std::vector<Extents> spanning_;
  Extents taken_;  // kept only for its memory
};

}  // namespace vulkite
