#pragma once

#include <charconv>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

namespace vulkite {

// Nothing unless all of the text is decimal digits, and they fit.
inline std::optional<uint64_t> parse_whole_number(std::string_view text) {
  uint64_t number = 0;
  const char* end = std::to_address(text.end());
  const auto parsed = std::from_chars(std::to_address(text.begin()), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end) return {};
  return number;
}

}  // namespace vulkite
