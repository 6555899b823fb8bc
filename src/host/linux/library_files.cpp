#include <algorithm>
#include <cstring>

#include "host/library_search.h"

namespace vulkite::host {
namespace {

constexpr std::string_view kLibraryName = "libonnxruntime.so";

// The usual names first; then those with a whole version, the newest first.
bool is_likelier(const std::filesystem::path& one, const std::filesystem::path& other) {
  const auto place = [](const std::filesystem::path& file) {
    const std::string version = file.filename().string().substr(kLibraryName.size());
    if (version == ".1") return 0;
    return version.empty() ? 1 : 2;
  };
  if (place(one) != place(other)) return place(one) < place(other);
  return strverscmp(one.c_str(), other.c_str()) > 0;
}

}  // namespace

std::vector<std::filesystem::path> onnxruntime_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(kLibraryName)) files.push_back(entry.path());
  }
  std::ranges::sort(files, is_likelier);
  return files;
}

}  // namespace vulkite::host
