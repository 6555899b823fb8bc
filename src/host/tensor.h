#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/element_type.h"
#include "host/runtime.h"

namespace vulkite::host {

// A tensor on the host or on a device.
class Tensor {
 public:
  Tensor(const ListedDevice& device, ElementType type, std::span<const int64_t> shape);
  // Takes over a host tensor that ONNX Runtime made.
  Tensor(std::shared_ptr<Runtime> runtime, OwnedValue value);

  ElementType type() const { return type_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  size_t size_bytes() const { return size_bytes_; }
  const ListedDevice& device() const { return device_; }
  OrtValue* value() const { return value_.get(); }

  void write(std::span<const std::byte> source);
  void read(std::span<std::byte> destination) const;
  void copy_from(const Tensor& source);

 private:
  void require_size(size_t size_bytes) const;
  void* address() const;  // on a device, only a handle
  OwnedValue view_of(void* data) const;
  void transfer(const OrtValue* source, OrtValue* destination) const;

  std::shared_ptr<Runtime> runtime_;  // outlives the value, whose allocator it holds
  ListedDevice device_;
  ElementType type_ = ElementType::kUndefined;
  std::vector<int64_t> shape_;
  size_t size_bytes_ = 0;
  OwnedValue value_;
};

}  // namespace vulkite::host
