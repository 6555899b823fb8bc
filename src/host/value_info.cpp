#include "host/value_info.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"

namespace vulkite::host {
namespace {

void read_type(const OrtTypeInfo* type, ValueInfo& value) {
  const OrtTensorTypeAndShapeInfo* tensor = nullptr;
  check(ort().CastTypeInfoToTensorInfo(type, &tensor));
  if (tensor == nullptr) return;
  value.type = element_type_of(tensor);
  value.has_rank = ort().TensorTypeAndShape_HasShape(tensor);
  value.shape = shape_of(tensor);
  std::vector<const char*> size_names(value.shape.size());
  check(ort().GetSymbolicDimensions(tensor, size_names.data(), size_names.size()));
  value.size_names.assign(size_names.begin(), size_names.end());
}

std::vector<ValueInfo> values_of(const OrtSession* session, auto get_count, auto get_name,
                                 auto get_type) {
  size_t count = 0;
  check(get_count(session, &count));
  std::vector<ValueInfo> values(count);
  OrtAllocator* allocator = host_allocator();
  for (size_t index = 0; index < count; ++index) {
    char* name = nullptr;
    check(get_name(session, index, allocator, &name));
    values[index].name = name;
    allocator->Free(allocator, name);

    OrtTypeInfo* type = nullptr;
    check(get_type(session, index, &type));
    const OrtOwned<OrtTypeInfo, &OrtApi::ReleaseTypeInfo> owned(type);
    read_type(type, values[index]);
  }
  return values;
}

// Such as "float32 [batch, 3, ?, ?]".
std::string describe(const ValueInfo& value) {
  if (!value.has_rank) return fmt::format("{} of any shape", element_name(value.type));
  std::vector<std::string> sizes = value.size_names;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (value.shape[axis] >= 0) sizes[axis] = std::to_string(value.shape[axis]);
    if (sizes[axis].empty()) sizes[axis] = "?";
  }
  return fmt::format("{} [{}]", element_name(value.type), fmt::join(sizes, ", "));
}

}  // namespace

std::vector<ValueInfo> inputs_of(const OrtSession* session) {
  return values_of(session, ort().SessionGetInputCount, ort().SessionGetInputName,
                   ort().SessionGetInputTypeInfo);
}

std::vector<ValueInfo> outputs_of(const OrtSession* session) {
  return values_of(session, ort().SessionGetOutputCount, ort().SessionGetOutputName,
                   ort().SessionGetOutputTypeInfo);
}

ElementType element_type_of(const OrtTensorTypeAndShapeInfo* info) {
  ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  check(ort().GetTensorElementType(info, &type));
  return static_cast<ElementType>(type);
}

std::vector<int64_t> shape_of(const OrtTensorTypeAndShapeInfo* info) {
  size_t rank = 0;
  check(ort().GetDimensionsCount(info, &rank));
  std::vector<int64_t> shape(rank);
  check(ort().GetDimensions(info, shape.data(), rank));
  return shape;
}

void require_supported(std::string_view role, const ValueInfo& declared) {
  if (element_bytes(declared.type) > 0) return;
  fail(ErrorCode::kUnsupported, "{} '{}' is {}; only tensors of NumPy's numbers are supported",
       role, declared.name,
       declared.type == ElementType::kUndefined
           ? "not a tensor"
           : fmt::format("of ONNX's element type {}", static_cast<int>(declared.type)));
}

void require_match(std::string_view role, const ValueInfo& declared, ElementType type,
                   std::span<const int64_t> shape) {
  const auto fits = [](int64_t expected, int64_t size) { return expected < 0 || expected == size; };
  if (type != declared.type ||
      (declared.has_rank && !std::ranges::equal(declared.shape, shape, fits))) {
    fail(ErrorCode::kInvalidArgument, "{} '{}' is {} {}; expected {}", role, declared.name,
         element_name(type), shape, describe(declared));
  }
}

}  // namespace vulkite::host
