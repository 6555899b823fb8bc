#include "cli/files.h"

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace vulkite::cli {
namespace {

std::filesystem::path made_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail(ErrorCode::kInvalidArgument, "{}", error.message());
  return folder;
}

}  // namespace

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

Staging::Staging(const std::filesystem::path& destination) try
    : ScratchFolder(made_folder(destination), ".vulkite-") {
} catch (const Error& error) {
  fail_to_write(destination, error.what());
}

std::filesystem::path Staging::stand_in_for(const std::filesystem::path& file) const {
  if (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file)) {
    fail_to_write(file, "it is a folder or a device");
  }
  return path() / file.filename();
}

}  // namespace vulkite::cli
