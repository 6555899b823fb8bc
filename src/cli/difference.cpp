#include "cli/difference.h"

#include <algorithm>
#include <cmath>

namespace vulkite::cli {

Difference difference(const Array& one, const Array& other) {
  Difference found;
  double greatest = 0;
  for (size_t index = 0; index < one.element_count(); ++index) {
    const double a = one.get(index);
    const double b = other.get(index);
    if (std::isfinite(a) && std::isfinite(b)) {
      found.max_absolute = std::max(found.max_absolute, std::abs(a - b));
      greatest = std::max({greatest, std::abs(a), std::abs(b)});
    } else if (a != b && !(std::isnan(a) && std::isnan(b))) {
      ++found.non_finite;
    }
  }
  if (greatest > 0) found.max_relative = found.max_absolute / greatest;
  return found;
}

}  // namespace vulkite::cli
