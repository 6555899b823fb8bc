#include "host/library_search.h"

namespace vulkite::host {

std::vector<std::filesystem::path> onnxruntime_files_in(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / kOnnxRuntimeFiles;
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return {};
  return {file};
}

}  // namespace vulkite::host
