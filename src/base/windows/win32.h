#pragma once
// Windows' own types. Only code that is built for Windows alone includes this.

#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace vulkite {

// From UTF-16. What is not valid becomes U+FFFD.
std::string to_utf8(std::wstring_view text);

// The system's words for a code of GetLastError(), and the code.
std::string windows_error_text(DWORD code);

// Its 8.3 form, which is ASCII, or itself on a volume that has none.
std::filesystem::path short_path(const std::filesystem::path& file);

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using OwnedHandle = std::unique_ptr<void, HandleCloser>;

}  // namespace vulkite
