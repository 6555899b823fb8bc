#include "host/image_resize.h"

#include <algorithm>
#include <cmath>

namespace vulkite::host {
namespace {

// The source pixels along one axis that make one target pixel.
struct Taps {
  int64_t first = 0;
  std::vector<float> weights;  // they sum to 1
};

// A triangle filter, widened by the reduction so that every source pixel counts: the antialiased
// bilinear resize of Pillow and torchvision. `scale` is source pixels per target pixel.
Taps taps_for(int64_t target, int64_t target_size, int64_t source_size, double scale) {
  const double offset = static_cast<double>(target) + 0.5 - static_cast<double>(target_size) / 2;
  const double centre = static_cast<double>(source_size) / 2 + offset * scale;
  const double radius = std::max(scale, 1.0);
  Taps taps{.first = std::max<int64_t>(std::llround(centre - radius), 0)};
  const auto end = std::min<int64_t>(std::llround(centre + radius), source_size);
  float sum = 0;
  for (int64_t source = taps.first; source < end; ++source) {
    const double distance = std::abs(static_cast<double>(source) + 0.5 - centre);
    sum += taps.weights.emplace_back(std::max(1 - distance / radius, 0.0));
  }
  for (float& weight : taps.weights) weight /= sum;
  return taps;
}

// Adds up the taps' pixels, which lie next to each other from `source` on.
void blend_pixels(const Taps& taps, const float* source, float* target) {
  for (const float weight : taps.weights) {
    for (int64_t channel = 0; channel < Image::kChannels; ++channel) {
      target[channel] += weight * *source++;
    }
  }
}

}  // namespace

std::vector<float> resize_centre(const Image& image, int64_t width, int64_t height, double crop) {
  require_within_pixel_limit(width, height);
  if (width == 0 || height == 0) return {};
  const double scale = crop * std::min(static_cast<double>(image.width) / width,
                                       static_cast<double>(image.height) / height);
  std::vector<Taps> columns;
  columns.reserve(width);
  for (int64_t x = 0; x < width; ++x) columns.push_back(taps_for(x, width, image.width, scale));

  std::vector<float> resized(width * height * Image::kChannels);
  std::vector<float> row(image.width * Image::kChannels);
  for (int64_t y = 0; y < height; ++y) {
    const Taps rows = taps_for(y, height, image.height, scale);
    std::ranges::fill(row, 0.0F);
    const uint8_t* source = image.pixel(0, rows.first);
    for (const float weight : rows.weights) {
      for (float& sample : row) sample += weight * static_cast<float>(*source++);
    }
    for (int64_t x = 0; x < width; ++x) {
      blend_pixels(columns[x], &row[columns[x].first * Image::kChannels],
                   &resized[(y * width + x) * Image::kChannels]);
    }
  }
  return resized;
}

}  // namespace vulkite::host
