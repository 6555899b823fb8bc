#pragma once

#include <cstdint>
#include <vector>

#include "host/image.h"

namespace vulkite::host {

// Takes the largest centred region of the target's proportions, shrinks that by `crop`, in (0, 1],
// and resamples it. Returns rows of red, green and blue from 0 to 255.
std::vector<float> resize_centre(const Image& image, int64_t width, int64_t height, double crop);

}  // namespace vulkite::host
