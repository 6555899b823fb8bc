#pragma once
// Text is UTF-8 throughout. With MSVC, std::filesystem's own conversions use the app's code page.

#include <filesystem>
#include <string>
#include <string_view>

namespace vulkite {

inline std::filesystem::path to_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

inline std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace vulkite
