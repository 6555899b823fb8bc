#pragma once

#include <filesystem>
#include <fstream>
#include <string>

namespace vulkite::cli {

// Throws with the system's reason, and leaves naming the file to the caller.
std::ifstream open_file(const std::filesystem::path& path);

// Reads `count` bytes, or fewer at the end. Memory grows only as bytes arrive, so a header that
// overstates its file costs nothing.
std::string read_bytes(std::istream& stream, size_t count);

// Reads to the end. Throws if there is more than the limit.
std::string read_rest(std::istream& stream, size_t limit_mebibytes);

// The words for errno.
std::string system_reason();

}  // namespace vulkite::cli
