#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "base/scratch_folder.h"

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

[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::string_view reason);

// A scratch folder inside `destination`, so that a rename moves a finished file into place.
class Staging : public ScratchFolder {
 public:
  explicit Staging(const std::filesystem::path& destination);

  // Throws if a rename should not replace what is at `file`.
  std::filesystem::path stand_in_for(const std::filesystem::path& file) const;
};

}  // namespace vulkite::cli
