#include "cli/array.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "base/elements.h"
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
  const size_t width = element_bytes(type);
  const int64_t element =
      unpack_elements(type, std::as_bytes(std::span(bytes)).subspan(index * width, width)).front();
  return type == ElementType::kUint64 ? static_cast<double>(static_cast<uint64_t>(element))
                                      : static_cast<double>(element);
}

void Array::set(size_t index, double value) {
  if (type == ElementType::kFloat16) {
    store(bytes, index, float_to_half(static_cast<float>(value)));
  } else if (type == ElementType::kFloat32) {
    store(bytes, index, static_cast<float>(value));
  } else {
    store(bytes, index, value);
  }
}

Array to_array(const Tensor& tensor) {
  Array array = Array::zeros(static_cast<ElementType>(tensor.type()), tensor.shape());
  tensor.read(array.bytes.data(), array.bytes.size());
  return array;
}

std::vector<Array> to_arrays(std::span<const Tensor> tensors) {
  return {std::from_range, tensors | std::views::transform(to_array)};
}

std::vector<Tensor> to_tensors(std::span<const Array> arrays, const Memory& memory) {
  std::vector<Tensor> tensors;
  for (const Array& array : arrays) {
    const auto type = static_cast<vulkite_element_type>(array.type);
    tensors.push_back(memory.pinned ? Tensor::pinned(type, array.shape, memory.device)
                                    : Tensor(type, array.shape, memory.device));
    tensors.back().write(array.bytes.data(), array.bytes.size());
  }
  return tensors;
}

}  // namespace vulkite::cli
