#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace vulkite::host {

// Rows of 8-bit red, green and blue.
struct Image {
  static constexpr int64_t kChannels = 3;

  Image(int64_t width, int64_t height);  // black; throws past the pixel limit

  uint8_t* pixel(int64_t x, int64_t y) { return &samples[(y * width + x) * kChannels]; }
  const uint8_t* pixel(int64_t x, int64_t y) const { return &samples[(y * width + x) * kChannels]; }

  int64_t width;
  int64_t height;
  std::vector<uint8_t> samples;
};

void require_within_pixel_limit(int64_t width, int64_t height);

// Turns the image as the orientation in `exif` says. That block begins at its TIFF header.
Image upright(Image stored, std::string_view exif);

// All take a whole file and return it upright. What is transparent is laid over white.
Image decode_jpeg(std::string_view file);
Image decode_png(std::string_view file);
Image decode_image(std::string_view file);
Image read_image(const std::filesystem::path& path);

}  // namespace vulkite::host
