#pragma once

#include <memory>
#include <span>
#include <vector>

#include "host/image.h"
#include "host/tensor.h"

namespace vulkite::host {

struct ImageOptions {
  // For samples from 0 to 1: one value, or one a channel. Empty means ImageNet's.
  std::span<const double> mean;
  std::span<const double> deviation;
  double crop = 1;
};

// Makes the host tensor that an input of this type and shape takes. Where a size is -1, the batch
// is 1 and the rest follow the image.
std::shared_ptr<Tensor> image_to_tensor(const Image& image, ElementType type,
                                        std::vector<int64_t> shape, const ImageOptions& options);

}  // namespace vulkite::host
