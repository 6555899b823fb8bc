#pragma once

#include <chrono>

namespace vulkite {

using Clock = std::chrono::steady_clock;
using Deadline = Clock::time_point;

inline constexpr Deadline kNever = Deadline::max();
// For a wait that only looks.
inline constexpr Deadline kAtOnce{};

}  // namespace vulkite
