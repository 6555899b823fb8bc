#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/arithmetic.h"

namespace vulkite::cli {

// In the unit of the samples.
struct Latency {
  double min;
  double median;
  double p90;
  double p99;
  double max;
  double mean;
};

// `samples` is not empty. A percentile is the nearest rank, so it is a time that really occurred.
inline Latency summarise(std::vector<double> samples) {
  std::ranges::sort(samples);
  const auto percentile = [&](size_t percent) {
    return samples[ceil_div(samples.size() * percent, 100) - 1];
  };
  return {samples.front(),
          percentile(50),
          percentile(90),
          percentile(99),
          samples.back(),
          std::ranges::fold_left(samples, 0.0, std::plus{}) / static_cast<double>(samples.size())};
}

}  // namespace vulkite::cli
