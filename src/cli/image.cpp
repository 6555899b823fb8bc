#include "cli/image.h"

#include <libexif/exif-data.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "base/error.h"

namespace vulkite::cli {
namespace {

constexpr int64_t kMaxMegapixels = 128;

// 1 to 8, as the Exif standard numbers them. 1 is upright, and stands in for a missing tag.
int orientation_of(std::string_view exif) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(exif.data()), exif.size()),
      exif_data_unref);
  if (!data) return 1;
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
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

Image upright(Image stored, std::string_view exif) {
  const int orientation = orientation_of(exif);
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

}  // namespace vulkite::cli
