#pragma once
// What the command asks of the system about its own process.

#include <cstdint>
#include <expected>
#include <string>
#include <string_view>

namespace vulkite::cli {

// No thread may have been started.
void set_environment_variable(const char* name, const std::string& value);

uint64_t host_peak_bytes();

using Work = std::string (*)(std::string_view task);

// Returns the text that `work(task)` makes in a copy of this process, or the way in which that copy
// ended, such as "Segmentation fault". No thread may have been started. On Windows the copy starts
// from main() and does the task at its first call of this, so all calls must give one `work`.
std::expected<std::string, std::string> run_apart(Work work, std::string_view task,
                                                  unsigned limit_seconds);

}  // namespace vulkite::cli
