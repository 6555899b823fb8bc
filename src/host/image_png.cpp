// libpng's error handlers must not return; ours throw through its frames.

#include <png.h>

#include <cstring>
#include <new>
#include <utility>

#include "base/error.h"
#include "host/image.h"

namespace vulkite::host {
namespace {

[[noreturn]] void throw_error(png_structp /*png*/, const char* message) {
  fail(ErrorCode::kInvalidArgument, "cannot decode the PNG: {}", message);
}

void ignore_warning(png_structp /*png*/, const char* /*message*/) {}

void read_from_view(png_structp png, png_bytep destination, size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) throw_error(png, "the file is cut short");
  std::memcpy(destination, rest.data(), count);
  rest.remove_prefix(count);
}

struct Decoder {
  Decoder()
      : png(png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, throw_error, ignore_warning)),
        info(png_create_info_struct(png)) {}
  ~Decoder() { png_destroy_read_struct(&png, &info, nullptr); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  png_structp png;
  png_infop info;
};

std::string_view exif_of(const Decoder& decoder) {
  png_uint_32 size = 0;
  png_bytep data = nullptr;
  if (png_get_eXIf_1(decoder.png, decoder.info, &size, &data) == 0) return "";
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

// The simplified API is no use here: it converts gamma, which training pipelines do not, and it
// hides the Exif block.
Image decode_png(std::string_view file) {
  const Decoder decoder;
  if (decoder.info == nullptr) throw std::bad_alloc();
  png_structp png = decoder.png;
  png_set_read_fn(png, &file, read_from_view);
  png_read_info(png, decoder.info);
  Image image(png_get_image_width(png, decoder.info), png_get_image_height(png, decoder.info));

  png_set_expand(png);
  png_set_scale_16(png);
  png_set_gray_to_rgb(png);
  png_set_add_alpha(png, 0xFF, PNG_FILLER_AFTER);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, decoder.info);

  std::vector<uint8_t> rgba(image.width * image.height * 4);
  for (int pass = 0; pass < passes; ++pass) {
    for (int64_t y = 0; y < image.height; ++y) {
      png_read_row(png, &rgba[y * image.width * 4], nullptr);
    }
  }
  png_read_end(png, decoder.info);  // the Exif block may follow the pixels

  auto sample = image.samples.begin();
  for (size_t pixel = 0; pixel < rgba.size(); pixel += 4) {
    const int alpha = rgba[pixel + 3];
    for (size_t channel = 0; channel < Image::kChannels; ++channel) {
      *sample++ = static_cast<uint8_t>(255 - ((255 - rgba[pixel + channel]) * alpha + 127) / 255);
    }
  }
  return upright(std::move(image), exif_of(decoder));
}

}  // namespace vulkite::host
