#include "host/image_input.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/elements.h"
#include "base/error.h"
#include "host/image_resize.h"
#include "host/tensor_memory.h"

namespace vulkite::host {
namespace {

struct Layout {
  bool channels_first;
  int64_t channels;
  int64_t height;
  int64_t width;
};

bool is_channel_count(int64_t size) { return size == 1 || size == Image::kChannels; }

// Also fills in the sizes that `shape` leaves open.
Layout settle_layout(const Image& image, std::vector<int64_t>& shape) {
  const bool has_image_rank = shape.size() == 3 || shape.size() == 4;
  const size_t first = shape.size() == 4 ? 1 : 0;
  const bool channels_first =
      has_image_rank &&
      (is_channel_count(shape[first]) || (shape[first] < 0 && !is_channel_count(shape.back())));
  if (!channels_first && !(has_image_rank && is_channel_count(shape.back()))) {
    fail(ErrorCode::kInvalidArgument,
         "an image does not fit the shape {}; expected NCHW or NHWC with 1 or 3 channels", shape);
  }
  int64_t& channels = channels_first ? shape[first] : shape.back();
  int64_t& height = shape[channels_first ? first + 1 : first];
  int64_t& width = shape[channels_first ? first + 2 : first + 1];
  if (channels < 0) channels = Image::kChannels;
  if (first == 1 && shape[0] < 0) shape[0] = 1;
  if (height < 0 && width < 0) height = image.height;
  require_within_pixel_limit(std::max(width, height), 1);  // keeps the products below in range
  if (height < 0) height = std::max<int64_t>(width * image.height / image.width, 1);
  if (width < 0) width = std::max<int64_t>(height * image.width / image.height, 1);
  return {channels_first, channels, height, width};
}

// `imagenet` holds red, green and blue, then grey.
std::vector<double> per_channel(std::string_view option, std::span<const double> given,
                                const std::vector<double>& imagenet, size_t channels) {
  if (given.empty()) return channels == 1 ? std::vector{imagenet.back()} : imagenet;
  if (given.size() != 1 && given.size() != channels) {
    fail(ErrorCode::kInvalidArgument, "{} has {} values; expected 1, or {} for one a channel",
         option, given.size(), channels);
  }
  std::vector<double> values(std::from_range, given);
  values.resize(channels, given.front());
  return values;
}

// ITU-R BT.601, as in JPEG and Pillow.
double luma(const float* rgb) { return 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]; }

void require_valid(const ImageOptions& options) {
  const auto is_finite = [](double value) { return std::isfinite(value); };
  const auto is_positive = [](double value) { return std::isfinite(value) && value > 0; };
  if (!std::ranges::all_of(options.mean, is_finite)) {
    fail(ErrorCode::kInvalidArgument, "mean is {}; expected finite numbers", options.mean);
  }
  if (!std::ranges::all_of(options.deviation, is_positive)) {
    fail(ErrorCode::kInvalidArgument, "deviation is {}; expected finite numbers above 0",
         options.deviation);
  }
  if (!is_positive(options.crop) || options.crop > 1) {
    fail(ErrorCode::kInvalidArgument, "crop is {}; expected a number above 0, up to 1",
         options.crop);
  }
}

// As pack_elements() takes it.
int64_t to_element(ElementType type, double value) {
  if (type == ElementType::kUint8) return std::lround(value);
  if (type == ElementType::kFloat64) return std::bit_cast<int64_t>(value);
  return from_real(static_cast<float>(value));
}

}  // namespace

std::shared_ptr<Tensor> image_to_tensor(const Image& image, ElementType type,
                                        std::vector<int64_t> shape, const ImageOptions& options) {
  require_valid(options);
  const bool normalise = is_float(type) || type == ElementType::kFloat64;
  if (!normalise && type != ElementType::kUint8) {
    fail(ErrorCode::kInvalidArgument, "an image does not fit {}; expected floats or uint8",
         element_name(type));
  }
  if (!normalise && !(options.mean.empty() && options.deviation.empty())) {
    fail(ErrorCode::kInvalidArgument, "mean and deviation do not apply to uint8");
  }
  const auto [channels_first, channels, height, width] = settle_layout(image, shape);
  const auto mean = per_channel("mean", options.mean, {0.485, 0.456, 0.406, 0.449}, channels);
  const auto deviation =
      per_channel("deviation", options.deviation, {0.229, 0.224, 0.225, 0.226}, channels);

  const std::vector<float> rgb = resize_centre(image, width, height, options.crop);
  auto tensor = allocate_tensor({}, {type, shape});
  auto* const start = static_cast<std::byte*>(tensor->address());
  const int64_t pixels = width * height;
  Elements row(width);
  // A batch holds the same image again and again.
  for (size_t index = 0, offset = 0; offset < tensor->size_bytes();) {
    for (int64_t& element : row) {
      const size_t channel = (channels_first ? index / pixels : index) % channels;
      const size_t pixel = (channels_first ? index : index / channels) % pixels;
      const float* colour = &rgb[pixel * Image::kChannels];
      const double sample = channels == 1 ? luma(colour) : colour[channel];
      element = to_element(
          type, normalise ? (sample / 255 - mean[channel]) / deviation[channel] : sample);
      ++index;
    }
    const std::vector<std::byte> packed = pack_elements(type, row);
    std::ranges::copy(packed, start + offset);
    offset += packed.size();
  }
  return tensor;
}

}  // namespace vulkite::host
