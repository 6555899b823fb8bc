#pragma once

#include <vector>

#include "cli/array.h"
#include "cli/image.h"

namespace vulkite::cli {

struct ImageOptions {
  // For samples from 0 to 1: one value, or one a channel. Empty means ImageNet's.
  std::vector<double> mean;
  std::vector<double> deviation;
  double crop = 1;
};

// Makes the tensor that an input of this type and shape takes. Where a size is -1, the batch is 1
// and the rest follow the image.
Array image_to_array(const Image& image, ElementType type, Shape shape,
                     const ImageOptions& options);

}  // namespace vulkite::cli
