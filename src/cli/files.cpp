#include "cli/files.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace vulkite::cli {

std::ifstream open_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (file) file.peek();  // a folder opens, and fails only when read
  if (!file) fail(ErrorCode::kNotFound, "{}", system_reason());
  return file;
}

std::string read_bytes(std::istream& stream, size_t count) {
  constexpr size_t kChunkBytes = size_t{1} << 20U;
  std::string bytes;
  while (bytes.size() < count && stream.good()) {
    const size_t start = bytes.size();
    bytes.resize(std::min(count, start + kChunkBytes));
    stream.read(&bytes[start], static_cast<std::streamsize>(bytes.size() - start));
    bytes.resize(start + static_cast<size_t>(stream.gcount()));
  }
  if (stream.bad()) fail(ErrorCode::kNotFound, "{}", system_reason());
  return bytes;
}

std::string read_rest(std::istream& stream, size_t limit_mebibytes) {
  std::string bytes = read_bytes(stream, limit_mebibytes << 20U);
  if (stream.peek() != std::istream::traits_type::eof()) {
    fail(ErrorCode::kUnsupported, "the file is past the limit of {} MiB", limit_mebibytes);
  }
  return bytes;
}

std::string system_reason() { return std::generic_category().message(errno); }

void fail_to_write(const std::filesystem::path& path, std::string_view reason) {
  fail(ErrorCode::kInvalidArgument, "cannot write '{}': {}", path.string(), reason);
}

Staging::Staging(const std::filesystem::path& destination)
    : path_(destination / ".vulkite-XXXXXX") {
  std::error_code error;
  std::filesystem::create_directories(destination, error);
  if (error) fail_to_write(destination, error.message());
  if (mkdtemp(path_.data()) == nullptr) fail_to_write(destination, system_reason());
}

Staging::~Staging() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path Staging::stand_in_for(const std::filesystem::path& file) const {
  if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file)) {
    fail_to_write(file, "it is a folder or a device");
  }
  return path_ / file.filename();
}

}  // namespace vulkite::cli
