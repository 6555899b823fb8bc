#pragma once
// Finds ONNX Runtime, and calls it without linking to it.

#include <onnxruntime_c_api.h>

#include <filesystem>
#include <memory>
#include <string_view>

#include "base/error.h"

namespace vulkite::host {

// The absolute path of the file that holds this code.
std::filesystem::path own_library_path();

// Loads the library on first use. Throws kNotFound, naming each file tried and why it was refused.
const OrtApi& ort();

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

}  // namespace vulkite::host
