// libjpeg's error handlers must not return; ours throw through its frames.

#include <array>
#include <cstdio>
#include <memory>
#include <utility>

#include "base/error.h"
#include "host/image.h"

// clang-format off: these need FILE, and each other, in this order
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace vulkite::host {
namespace {

// Each scan of a progressive file is a pass over the whole image, and may take only a few bytes.
constexpr int kMaxScans = 500;
constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

[[noreturn]] void throw_error(j_common_ptr decoder) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  decoder->err->format_message(decoder, message.data());
  fail(ErrorCode::kInvalidArgument, "cannot decode the JPEG: {}", message.data());
}

// libjpeg only warns when it has to make up pixels. Its other warnings lose nothing.
void throw_if_pixels_are_lost(j_common_ptr decoder, int /*level*/) {
  const int code = decoder->err->msg_code;
  if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
      code == JWRN_MUST_RESYNC) {
    throw_error(decoder);
  }
}

void limit_scans(j_common_ptr decoder) {
  if (reinterpret_cast<j_decompress_ptr>(decoder)->input_scan_number > kMaxScans) {
    fail(ErrorCode::kUnsupported, "the JPEG is past the limit of {} scans", kMaxScans);
  }
}

std::string_view exif_of(const jpeg_decompress_struct& decoder) {
  for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view block(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (block.starts_with(kExifPrefix)) return block.substr(kExifPrefix.size());
  }
  return "";
}

// As Adobe's programs write it: 255 is no ink.
void cmyk_to_rgb(const std::vector<uint8_t>& cmyk, uint8_t* rgb) {
  for (size_t pixel = 0; pixel < cmyk.size(); pixel += 4) {
    for (size_t channel = 0; channel < Image::kChannels; ++channel) {
      *rgb++ = static_cast<uint8_t>((cmyk[pixel + channel] * cmyk[pixel + 3] + 127) / 255);
    }
  }
}

}  // namespace

Image decode_jpeg(std::string_view file) {
  jpeg_error_mgr errors{};
  jpeg_progress_mgr progress{.progress_monitor = limit_scans};
  jpeg_decompress_struct decoder{.err = jpeg_std_error(&errors)};
  errors.error_exit = throw_error;
  errors.emit_message = throw_if_pixels_are_lost;
  jpeg_create_decompress(&decoder);
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owned(
      &decoder, jpeg_destroy_decompress);
  decoder.progress = &progress;

  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  jpeg_save_markers(&decoder, JPEG_APP0 + 1, 0xFFFF);
  jpeg_read_header(&decoder, TRUE);
  Image image(decoder.image_width, decoder.image_height);
  const bool is_cmyk = decoder.out_color_space == JCS_CMYK;
  if (!is_cmyk) decoder.out_color_space = JCS_RGB;

  jpeg_start_decompress(&decoder);
  std::vector<uint8_t> cmyk(is_cmyk ? image.width * 4 : 0);
  for (int64_t y = 0; y < image.height; ++y) {
    JSAMPROW row = is_cmyk ? cmyk.data() : image.pixel(0, y);
    jpeg_read_scanlines(&decoder, &row, 1);
    if (is_cmyk) cmyk_to_rgb(cmyk, image.pixel(0, y));
  }
  return upright(std::move(image), exif_of(decoder));
}

}  // namespace vulkite::host
