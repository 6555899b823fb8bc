#include "host/onnxruntime_library.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/environment.h"
#include "base/paths.h"
#include "base/shared_library.h"
#include "host/library_search.h"
#include "provider/runtime_version.h"

namespace vulkite::host {
namespace {

// Keeps a sentence for each place that had nothing to take.
class Search {
 public:
  bool try_file(const std::filesystem::path& file) {
    try {
      load(file);
      return true;
    } catch (const Error& error) {
      // Most of the loader's reasons start with the path already.
      const std::string reason = error.what();
      result_.refusals.push_back(reason.starts_with(to_text(file)) ? reason
                                                                   : to_text(file) + ": " + reason);
      return false;
    }
  }

  bool try_folder(const std::filesystem::path& folder) {
    const auto files = onnxruntime_files_in(folder);
    if (files.empty())
      result_.refusals.push_back(
          fmt::format("{}: it has no {}", to_text(folder), kOnnxRuntimeFiles));
    return std::ranges::any_of(files, [&](const auto& file) { return try_file(file); });
  }

  const LoadedLibrary& result() const { return result_; }

 private:
  void load(const std::filesystem::path& file) {
    if (!is_full_path(file)) fail(ErrorCode::kNotFound, "it is not a full path");
    const OrtApiBase* base =
        SharedLibrary(file).function<decltype(&OrtGetApiBase)>("OrtGetApiBase")();
    result_.file = file;
    result_.version = base->GetVersionString();
    const bool supported = provider::minor_version(result_.version) >= provider::kOldestVersion;
    result_.api = supported ? base->GetApi(provider::kOldestVersion) : nullptr;
    if (result_.api == nullptr) {
      fail(ErrorCode::kNotFound, "it is version {}; expected 1.{} or later", result_.version,
           provider::kOldestVersion);
    }
  }

  LoadedLibrary result_;
};

LoadedLibrary find_library(const std::filesystem::path& given) {
  Search search;
  std::error_code ignored;
  bool found = false;
  if (given.empty()) {
    found = std::ranges::any_of(onnxruntime_folders(),
                                [&](const auto& folder) { return search.try_folder(folder); });
  } else if (is_full_path(given) && std::filesystem::is_directory(given, ignored)) {
    found = search.try_folder(given);
  } else {
    found = search.try_file(given);
  }
  if (found) return search.result();
  fail(ErrorCode::kNotFound,
       "cannot load ONNX Runtime; put its library beside vulkite's, or set VULKITE_ONNXRUNTIME to "
       "its full path\n  tried {}",
       fmt::join(search.result().refusals, "\n  tried "));
}

// Null `given` is the usual search. After a throw, the next call tries again.
const LoadedLibrary& load_once(const std::filesystem::path* given) {
  static std::mutex mutex;
  static std::atomic<const LoadedLibrary*> loaded = nullptr;  // never destroyed, like the library
  if (loaded != nullptr) return *loaded;
  const std::scoped_lock lock(mutex);
  if (loaded == nullptr) {
    loaded = new LoadedLibrary(find_library(
        given != nullptr ? *given : to_path(environment_variable("VULKITE_ONNXRUNTIME"))));
  }
  return *loaded;
}

ErrorCode translate(OrtErrorCode code, ErrorCode otherwise) {
  switch (code) {
    case ORT_INVALID_ARGUMENT:
    case ORT_INVALID_PROTOBUF:
    case ORT_INVALID_GRAPH:
    case ORT_NO_MODEL:
      return ErrorCode::kInvalidArgument;
    case ORT_NO_SUCHFILE:
    case ORT_NOT_FOUND:
      return ErrorCode::kNotFound;
    case ORT_NOT_IMPLEMENTED:
      return ErrorCode::kUnsupported;
    default:
      return otherwise;
  }
}

}  // namespace

const LoadedLibrary& onnxruntime_library() { return load_once(nullptr); }

void load_onnxruntime(const std::filesystem::path& path) {
  if (path.empty()) fail(ErrorCode::kInvalidArgument, "path is empty");
  const std::filesystem::path& file = load_once(&path).file;
  std::error_code ignored;
  if (!std::filesystem::equivalent(path, file, ignored) &&
      !std::filesystem::equivalent(path, file.parent_path(), ignored)) {
    fail(ErrorCode::kInvalidArgument, "path is '{}', but ONNX Runtime is loaded already, from '{}'",
         to_text(path), to_text(file));
  }
}

void check(OrtStatus* status, std::string_view context, ErrorCode likely_cause) {
  if (status == nullptr) return;
  const OrtOwned<OrtStatus, &OrtApi::ReleaseStatus> owned(status);
  const std::string_view message = ort().GetErrorMessage(status);
  fail(translate(ort().GetErrorCode(status), likely_cause), "{}: {}", context,
       message.substr(0, message.find_last_not_of('\n') + 1));
}

OrtAllocator* host_allocator() {
  OrtAllocator* allocator = nullptr;
  check(ort().GetAllocatorWithDefaultOptions(&allocator));
  return allocator;
}

const OrtMemoryInfo* host_memory() {
  const OrtAllocator* allocator = host_allocator();
  return allocator->Info(allocator);
}

}  // namespace vulkite::host
