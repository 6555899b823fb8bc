#pragma once

#include <filesystem>
#include <string>

namespace vulkite {

// Its name and version, for a bug report.
std::string describe_system();

// A name of the same file that this process's code page can spell, if there is one. On Windows
// that may be its short name.
std::filesystem::path spelled_in_code_page(const std::filesystem::path& file);

// The user's folders. Each is absolute, or else empty.
std::filesystem::path home_folder();
std::filesystem::path cache_folder();

}  // namespace vulkite
