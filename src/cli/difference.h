#pragma once

#include <cstddef>

#include "cli/array.h"

namespace vulkite::cli {

struct Difference {
  double max_absolute = 0;
  double max_relative = 0;  // that over the greatest finite magnitude in either array
  size_t non_finite = 0;    // places where they differ and one is NaN or infinite
};

// The arrays have one type and shape.
Difference difference(const Array& one, const Array& other);

}  // namespace vulkite::cli
