#pragma once

#include <cstdint>

namespace vulkite {

// How a tensor lies in memory. Its shape is always ONNX's, whatever the layout.
enum class Layout : uint8_t {
  kRowMajor,
  // Axis 1 is innermost, and padded with zeros to a multiple of kChannelAlignment.
  kChannelsLast,
};

inline constexpr int64_t kChannelAlignment = 8;
inline constexpr int64_t kMaxRank = 6;

}  // namespace vulkite
