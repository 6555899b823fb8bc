#pragma once

#include <chrono>

namespace vulkite {

#ifdef _WIN32
// mingw-w64's steady_clock is the time of day, which jumps when that is set.
struct Clock {
  // NOLINTBEGIN(readability-identifier-naming): the standard sets these names
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<Clock>;
  static constexpr bool is_steady = true;
  // NOLINTEND(readability-identifier-naming)

  static time_point now() noexcept;
};
#else
using Clock = std::chrono::steady_clock;
#endif
using Deadline = Clock::time_point;

inline constexpr Deadline kNever = Deadline::max();
// For a wait that only looks.
inline constexpr Deadline kAtOnce{};

}  // namespace vulkite
