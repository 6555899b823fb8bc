#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace vulkite {

// The numbers are those of ONNX's TensorProto.DataType, so any of ONNX's may be cast to this.
enum class ElementType : std::uint8_t {
  kUndefined = 0,
  kFloat32 = 1,
  kUint8 = 2,
  kInt8 = 3,
  kUint16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kString = 8,
  kBool = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kUint32 = 12,
  kUint64 = 13,
  kUint4 = 21,
  kInt4 = 22,
};

// 0 for strings, nibbles and types that are not listed above.
std::size_t element_bytes(ElementType type);

// NumPy's name for the type, such as "float16".
std::string_view element_name(ElementType type);

inline bool is_float(ElementType type) {
  return type == ElementType::kFloat32 || type == ElementType::kFloat16;
}

inline bool is_nibble(ElementType type) {
  return type == ElementType::kUint4 || type == ElementType::kInt4;
}

inline bool is_signed_integer(ElementType type) {
  return type == ElementType::kInt8 || type == ElementType::kInt16 || type == ElementType::kInt32 ||
         type == ElementType::kInt64;
}

// The least and greatest value of an integer type or bool. uint64's greatest wraps round to -1.
std::pair<std::int64_t, std::int64_t> integer_range(ElementType type);

}  // namespace vulkite
