#pragma once
// Finds ONNX Runtime, and calls it without linking to it.

#include <onnxruntime_c_api.h>

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace vulkite::host {

struct LoadedLibrary {
  const OrtApi* api = nullptr;
  std::filesystem::path file;
  std::string version;
  std::vector<std::string> refusals;  // of each place that was tried before it
};

// Loads the library on first use. Throws kNotFound, naming each file tried and why it was refused.
const LoadedLibrary& onnxruntime_library();
inline const OrtApi& ort() { return *onnxruntime_library().api; }

// Loads it from this file or folder, or throws.
void load_onnxruntime(const std::filesystem::path& path);

// Frees a failed status and throws its message, after `context` and a colon. `likely_cause`
// stands in where the status has no telling code.
void check(OrtStatus* status, std::string_view context = "ONNX Runtime failed",
           ErrorCode likely_cause = ErrorCode::kInternal);

template <auto Release>
struct OrtDeleter {
  template <class T>
  void operator()(T* object) const {
    (ort().*Release)(object);
  }
};

template <class T, auto Release>
using OrtOwned = std::unique_ptr<T, OrtDeleter<Release>>;

using OwnedValue = OrtOwned<OrtValue, &OrtApi::ReleaseValue>;

// The allocator of host memory.
OrtAllocator* host_allocator();
const OrtMemoryInfo* host_memory();

}  // namespace vulkite::host
