#include "host/image.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "base/error.h"
#include "base/paths.h"

namespace vulkite::host {
namespace {

constexpr int64_t kMaxMegapixels = 128;
constexpr uint64_t kMaxFileMebibytes = 512;

void require_within_file_limit(uint64_t size_bytes) {
  if (size_bytes > kMaxFileMebibytes << 20U) {
    fail(ErrorCode::kUnsupported, "the file is past the limit of {} MiB", kMaxFileMebibytes);
  }
}

}  // namespace

void require_within_pixel_limit(int64_t width, int64_t height) {
  if (width > kMaxMegapixels * 1'000'000 / std::max<int64_t>(height, 1)) {
    fail(ErrorCode::kUnsupported, "{} x {} is past the limit of {} million pixels", width, height,
         kMaxMegapixels);
  }
}

Image::Image(int64_t width, int64_t height) : width(width), height(height) {
  require_within_pixel_limit(width, height);
  samples.resize(width * height * kChannels);
}

Image decode_image(std::string_view file) {
  require_within_file_limit(file.size());
  if (file.starts_with('\xFF')) return decode_jpeg(file);
  if (file.starts_with('\x89')) return decode_png(file);
  fail(ErrorCode::kInvalidArgument, "it is not a JPEG or PNG file");
}

Image read_image(const std::filesystem::path& path) try {
  std::error_code error;
  const uint64_t size_bytes = std::filesystem::file_size(path, error);
  if (error) fail(ErrorCode::kNotFound, "{}", error.message());
  require_within_file_limit(size_bytes);
  std::string file(size_bytes, '\0');
  if (!std::ifstream(path, std::ios::binary).read(file.data(), std::ssize(file))) {
    fail(ErrorCode::kNotFound, "{}", std::generic_category().message(errno));
  }
  return decode_image(file);
} catch (const Error& error) {
  fail(error.code(), "cannot read the image '{}': {}", to_text(path), error.what());
}

}  // namespace vulkite::host
