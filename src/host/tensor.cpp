#include "host/tensor.h"

#include <fmt/ranges.h>

#include <cstring>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "base/tensor_size.h"
#include "host/value_info.h"

namespace vulkite::host {

Tensor::Tensor(std::shared_ptr<Runtime> runtime, ListedDevice device, OwnedValue value,
               std::shared_ptr<const void> owner)
    : runtime_(std::move(runtime)),
      owner_(std::move(owner)),
      device_(std::move(device)),
      value_(std::move(value)) {
  std::tie(type_, shape_) = form_of(value_.get());
  size_bytes_ = checked_size_bytes(type_, shape_);
}

void Tensor::write(std::span<const std::byte> source) {
  require_size(source.size());
  if (source.empty()) return;
  if (device_.is_cpu()) {
    std::memmove(address(), source.data(), size_bytes_);
  } else {
    upload(source);
  }
}

void Tensor::read(std::span<std::byte> destination) const {
  require_size(destination.size());
  if (destination.empty()) return;
  if (device_.is_cpu()) {
    std::memmove(destination.data(), address(), size_bytes_);
  } else {
    download(destination);
  }
}

void Tensor::copy_from(const Tensor& source) {
  require_size(source.size_bytes());
  if (source.device().is_cpu()) {
    write({static_cast<const std::byte*>(source.address()), size_bytes_});
  } else if (device_.is_cpu()) {
    source.read({static_cast<std::byte*>(address()), size_bytes_});
  } else if (size_bytes_ > 0) {
    copy_on_device(source);
  }
}

void Tensor::upload(std::span<const std::byte> source) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the view is only read
  transfer(view_of(const_cast<std::byte*>(source.data()), {type_, shape_}).get(), value());
}

void Tensor::download(std::span<std::byte> destination) const {
  transfer(value(), view_of(destination.data(), {type_, shape_}).get());
}

void Tensor::copy_on_device(const Tensor& source) { transfer(source.value(), value()); }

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

void Tensor::transfer(const OrtValue* source, OrtValue* destination) const {
  check(ort().CopyTensors(runtime_->environment(), &source, &destination, nullptr, 1),
        "cannot copy the tensor");
}

std::pair<ElementType, std::vector<int64_t>> form_of(const OrtValue* value) {
  OrtTensorTypeAndShapeInfo* info = nullptr;
  check(ort().GetTensorTypeAndShape(value, &info));
  const OrtOwned<OrtTensorTypeAndShapeInfo, &OrtApi::ReleaseTensorTypeAndShapeInfo> owned(info);
  return {element_type_of(info), shape_of(info)};
}

OwnedValue view_of(void* data, TensorForm form, const OrtMemoryInfo* memory) {
  OrtValue* view = nullptr;
  check(ort().CreateTensorWithDataAsOrtValue(
      memory, data, checked_size_bytes(form.type, form.shape), form.shape.data(), form.shape.size(),
      static_cast<ONNXTensorElementDataType>(form.type), &view));
  return OwnedValue(view);
}

}  // namespace vulkite::host
