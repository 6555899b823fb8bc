#pragma once

#include <filesystem>
#include <string>

namespace vulkite {

// Its name and version, for a bug report.
std::string describe_system();

// The user's folders. Each is absolute, or else empty.
std::filesystem::path home_folder();
std::filesystem::path cache_folder();

}  // namespace vulkite
