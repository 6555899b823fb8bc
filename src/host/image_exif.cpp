// Exif is a TIFF header and directories of 12-byte entries: a tag, a type, a count and a value.

#include <algorithm>
#include <utility>

#include "host/image.h"

namespace vulkite::host {
namespace {

constexpr size_t kOrientationTag = 0x112;
constexpr size_t kShortType = 3;
constexpr size_t kEntryBytes = 12;

// 1 to 8, as the Exif standard numbers them. 1 is upright, and stands in for a missing tag.
size_t orientation_of(std::string_view tiff) {
  const bool is_big_endian = tiff.starts_with("MM");
  if (!is_big_endian && !tiff.starts_with("II")) return 1;
  // 0 past the end: a damaged block does not spoil the pixels.
  const auto number = [&](size_t offset, size_t bytes) {
    size_t value = 0;
    if (offset + bytes > tiff.size()) return value;
    for (size_t index = 0; index < bytes; ++index) {
      const char byte = tiff[offset + (is_big_endian ? index : bytes - 1 - index)];
      value = value << 8U | static_cast<uint8_t>(byte);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t index = 0; index < number(directory, 2); ++index) {
    const size_t entry = directory + 2 + index * kEntryBytes;
    if (number(entry, 2) == kOrientationTag && number(entry + 2, 2) == kShortType) {
      return number(entry + 8, 2);
    }
  }
  return 1;
}

}  // namespace

Image upright(Image stored, std::string_view exif) {
  const size_t orientation = orientation_of(exif);
  if (orientation < 2 || orientation > 8) return stored;
  const bool transpose = orientation >= 5;
  const bool mirror_x = orientation % 4 >= 2;
  const bool mirror_y = orientation == 3 || orientation == 4 || orientation >= 7;

  Image turned(transpose ? stored.height : stored.width, transpose ? stored.width : stored.height);
  for (int64_t y = 0; y < turned.height; ++y) {
    for (int64_t x = 0; x < turned.width; ++x) {
      int64_t stored_x = mirror_x ? turned.width - 1 - x : x;
      int64_t stored_y = mirror_y ? turned.height - 1 - y : y;
      if (transpose) std::swap(stored_x, stored_y);
      std::copy_n(stored.pixel(stored_x, stored_y), Image::kChannels, turned.pixel(x, y));
    }
  }
  return turned;
}

}  // namespace vulkite::host
