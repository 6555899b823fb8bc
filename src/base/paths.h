#pragma once
// Text is UTF-8 throughout. With MSVC, std::filesystem's own conversions use the app's code page.

#include <filesystem>
#include <string>
#include <string_view>

#include "base/platform.h"

namespace vulkite {

inline std::filesystem::path to_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

inline std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

// mingw's library does not take a path on a network share for an absolute one.
inline bool is_full_path(const std::filesystem::path& path) {
  if (path.is_absolute()) return true;
  const std::string text = to_text(path);
  return kIsWindows && (text.starts_with(R"(\\)") || text.starts_with("//"));
}

inline std::filesystem::path full_path(const std::filesystem::path& path) {
  return is_full_path(path) ? path : std::filesystem::absolute(path);
}

}  // namespace vulkite
