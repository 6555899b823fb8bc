#pragma once

#include <expected>
#include <functional>
#include <string>

namespace vulkite::cli {

// Returns the text that `work` makes in a copy of this process, or the way in which that copy
// ended, such as "Segmentation fault". No thread may have been started.
std::expected<std::string, std::string> run_apart(const std::function<std::string()>& work,
                                                  unsigned limit_seconds);

}  // namespace vulkite::cli
