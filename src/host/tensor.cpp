#include "host/tensor.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "host/value_info.h"

namespace vulkite::host {
namespace {

// More than any machine holds, and far from overflow.
constexpr size_t kMaxTensorBytes = size_t{1} << 48U;

size_t checked_size_bytes(ElementType type, std::span<const int64_t> shape) {
  size_t bytes = element_bytes(type);
  if (bytes == 0) {
    fail(ErrorCode::kUnsupported, "tensors of {} are not supported", element_name(type));
  }
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    fail(ErrorCode::kInvalidArgument, "the shape {} has a negative size", shape);
  }
  if (std::ranges::find(shape, 0) != shape.end()) return 0;
  for (const int64_t size : shape) {
    if (std::cmp_greater(size, kMaxTensorBytes / bytes)) {
      fail(ErrorCode::kOutOfMemory, "a tensor of shape {} is larger than any memory", shape);
    }
    bytes *= static_cast<size_t>(size);
  }
  return bytes;
}

}  // namespace

Tensor::Tensor(const ListedDevice& device, ElementType type, std::span<const int64_t> shape)
    : runtime_(Runtime::shared()),
      device_(device),
      type_(type),
      shape_(shape.begin(), shape.end()),
      size_bytes_(checked_size_bytes(type, shape)) {
  OrtValue* value = nullptr;
  const auto failure = fmt::format("cannot allocate {} bytes on '{}'", size_bytes_, device.name());
  check(ort().CreateTensorAsOrtValue(runtime_->allocator(device), shape.data(), shape.size(),
                                     static_cast<ONNXTensorElementDataType>(type), &value),
        failure, ErrorCode::kOutOfMemory);
  value_.reset(value);
  // ONNX Runtime makes the tensor even if a plugin's allocator gave it no memory.
  if (size_bytes_ > 0 && address() == nullptr) fail(ErrorCode::kOutOfMemory, "{}", failure);
}

Tensor::Tensor(std::shared_ptr<Runtime> runtime, OwnedValue value)
    : runtime_(std::move(runtime)), value_(std::move(value)) {
  OrtTensorTypeAndShapeInfo* info = nullptr;
  check(ort().GetTensorTypeAndShape(value_.get(), &info));
  const OrtOwned<OrtTensorTypeAndShapeInfo, &OrtApi::ReleaseTensorTypeAndShapeInfo> owned(info);
  type_ = element_type_of(info);
  shape_ = shape_of(info);
  size_bytes_ = checked_size_bytes(type_, shape_);
}

void Tensor::write(std::span<const std::byte> source) {
  require_size(source.size());
  if (source.empty()) return;
  if (device_.is_cpu()) {
    std::memcpy(address(), source.data(), size_bytes_);
  } else {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the view is only read
    transfer(view_of(const_cast<std::byte*>(source.data())).get(), value());
  }
}

void Tensor::read(std::span<std::byte> destination) const {
  require_size(destination.size());
  if (destination.empty()) return;
  if (device_.is_cpu()) {
    std::memcpy(destination.data(), address(), size_bytes_);
  } else {
    transfer(value(), view_of(destination.data()).get());
  }
}

void Tensor::copy_from(const Tensor& source) {
  std::vector<std::byte> bytes(source.size_bytes());
  source.read(bytes);
  write(bytes);
}

void Tensor::require_size(size_t size_bytes) const {
  if (size_bytes != size_bytes_) {
    fail(ErrorCode::kInvalidArgument, "size_bytes is {}; expected {} for {} {}", size_bytes,
         size_bytes_, element_name(type_), shape_);
  }
}

void* Tensor::address() const {
  void* data = nullptr;
  check(ort().GetTensorMutableData(value(), &data));
  return data;
}

OwnedValue Tensor::view_of(void* data) const {
  const OrtAllocator* allocator = host_allocator();
  OrtValue* view = nullptr;
  check(ort().CreateTensorWithDataAsOrtValue(allocator->Info(allocator), data, size_bytes_,
                                             shape_.data(), shape_.size(),
                                             static_cast<ONNXTensorElementDataType>(type_), &view));
  return OwnedValue(view);
}

void Tensor::transfer(const OrtValue* source, OrtValue* destination) const {
  check(ort().CopyTensors(runtime_->environment(), &source, &destination, nullptr, 1),
        "cannot copy the tensor");
}

}  // namespace vulkite::host
