#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/array.h"

namespace vulkite::cli {

// "<name>.npy", as one part of a path. Different names give different files; `index` is the
// output's place in the model, and sets apart names that are too long.
std::string output_file_name(const std::string& name, size_t index);

// Writes each array under its name, and returns the paths. No file is replaced until all have been
// written in full.
std::vector<std::filesystem::path> write_outputs(const std::filesystem::path& folder,
                                                 const std::vector<std::string>& names,
                                                 const std::vector<Array>& arrays);

}  // namespace vulkite::cli
