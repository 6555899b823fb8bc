#pragma once
// Keys' cubic filter with the parameter `a`, for a number or an array of distances.

namespace vulkite {

template <class T>
T cubic_within_one(const T& distance, float a) {
  return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
}

template <class T>
T cubic_within_two(const T& distance, float a) {
  return ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a;
}

}  // namespace vulkite
