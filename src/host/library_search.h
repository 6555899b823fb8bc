#pragma once
// Where ONNX Runtime's library may be.

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/platform.h"

namespace vulkite::host {

inline constexpr std::string_view kOnnxRuntimeFiles =
    kIsWindows ? "onnxruntime.dll" : "libonnxruntime.so*";

// The path to register this library under. ONNX Runtime (1.24 to 1.32) refuses one that is outside
// the code page.
std::filesystem::path provider_library_path();

// In the documented order. Never the working directory, the program's folder or a search path.
std::vector<std::filesystem::path> onnxruntime_folders();

// The folder's files with that library's name, the likeliest first. None if it cannot be read.
std::vector<std::filesystem::path> onnxruntime_files_in(const std::filesystem::path& folder);

}  // namespace vulkite::host
