#include "host/library_search.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <string_view>

#include "base/error.h"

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

std::filesystem::path own_library_path() {
  // dladdr's name may be relative to a working directory that has since changed; the origin was
  // made absolute when the library loaded.
  Dl_info info{};
  void* link_map = nullptr;
  std::array<char, PATH_MAX> origin{};
  if (dladdr1(kLibraryName.data(), &info, &link_map, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(link_map, RTLD_DI_ORIGIN, origin.data()) != 0) {
    fail(ErrorCode::kInternal, "cannot find the path of vulkite's own library");
  }
  return (origin.data() / std::filesystem::path(info.dli_fname).filename()).lexically_normal();
}

std::vector<std::filesystem::path> onnxruntime_folders() {
  const std::filesystem::path own = own_library_path().parent_path();
  std::vector folders{own};
  const std::filesystem::path package = own.parent_path();
  if (package.filename() == "onnxruntime_ep_vulkite") {
    folders.push_back(package.parent_path() / "onnxruntime/capi");
  }
  for (const char* system : {"/usr/local/lib", "/usr/local/lib64", "/usr/lib/x86_64-linux-gnu",
                             "/usr/lib64", "/usr/lib"}) {
    if (own != system) folders.emplace_back(system);
  }
  return folders;
}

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
