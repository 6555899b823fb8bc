#include "host/library_search.h"

#include "base/shared_library.h"
#include "base/system.h"

namespace vulkite::host {

std::filesystem::path provider_library_path() { return spelled_in_code_page(own_library_path()); }

std::vector<std::filesystem::path> onnxruntime_folders() {
  const std::filesystem::path own = own_library_path().parent_path();
  std::vector folders{own};
  const std::filesystem::path package = own.parent_path();
  if (package.filename() == "onnxruntime_ep_vulkite") {
    folders.push_back(package.parent_path() / "onnxruntime" / "capi");
  }
  if (kIsWindows) return folders;  // the onnxruntime.dll in System32 is Windows' own, and old
  for (const char* system : {"/usr/local/lib", "/usr/local/lib64", "/usr/lib/x86_64-linux-gnu",
                             "/usr/lib64", "/usr/lib"}) {
    if (own != system) folders.emplace_back(system);
  }
  return folders;
}

}  // namespace vulkite::host
