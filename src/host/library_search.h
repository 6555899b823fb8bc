#pragma once
// Where ONNX Runtime's library may be.

#include <filesystem>
#include <vector>

namespace vulkite::host {

// The absolute path of the file that holds this code.
std::filesystem::path own_library_path();

// In the documented order. Never the working directory, the program's folder or a search path.
std::vector<std::filesystem::path> onnxruntime_folders();

// The folder's files with that library's name, the likeliest first. None if it cannot be read.
std::vector<std::filesystem::path> onnxruntime_files_in(const std::filesystem::path& folder);

}  // namespace vulkite::host
