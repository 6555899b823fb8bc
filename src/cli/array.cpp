#include "cli/array.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/half.h"

namespace vulkite::cli {
namespace {

constexpr double kMaxArrayGibibytes = 16;

template <class T>
T load(const std::string& bytes, size_t index) {
  T value{};
  std::memcpy(&value, &bytes[index * sizeof(T)], sizeof(T));
  return value;
}

template <class T>
void store(std::string& bytes, size_t index, T value) {
  std::memcpy(&bytes[index * sizeof(T)], &value, sizeof(T));
}

}  // namespace

size_t array_bytes(ElementType type, std::span<const int64_t> shape) {
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    fail(ErrorCode::kInvalidArgument, "the shape {} has a negative size", shape);
  }
  if (std::ranges::contains(shape, 0)) return 0;
  // A double cannot wrap round, and is exact below the limit.
  auto bytes = static_cast<double>(element_bytes(type));
  for (const int64_t size : shape) bytes *= static_cast<double>(size);
  if (bytes > kMaxArrayGibibytes * 0x1p30) {
    fail(ErrorCode::kUnsupported, "{} {} is past the limit of {} GiB a tensor", element_name(type),
         shape, kMaxArrayGibibytes);
  }
  return static_cast<size_t>(bytes);
}

Array Array::zeros(ElementType type, const Shape& shape) {
  return {type, shape, std::string(array_bytes(type, shape), '\0')};
}

double Array::get(size_t index) const {
  if (type == ElementType::kFloat16) return half_to_float(load<uint16_t>(bytes, index));
  if (type == ElementType::kFloat32) return load<float>(bytes, index);
  if (type == ElementType::kFloat64) return load<double>(bytes, index);
  return load<uint8_t>(bytes, index);
}

void Array::set(size_t index, double value) {
  if (type == ElementType::kFloat16) {
    store(bytes, index, float_to_half(static_cast<float>(value)));
  } else if (type == ElementType::kFloat32) {
    store(bytes, index, static_cast<float>(value));
  } else if (type == ElementType::kFloat64) {
    store(bytes, index, value);
  } else {
    store(bytes, index, static_cast<uint8_t>(std::lround(std::clamp(value, 0.0, 255.0))));
  }
}

}  // namespace vulkite::cli
