#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/element_type.h"
#include "host/outcome.h"
#include "host/runtime.h"

namespace vulkite::host {

// A tensor on the host or on a device. Its own methods do not wait for submitted runs.
class Tensor {
 public:
  // `owner` is what the value's memory belongs to, where that is not the runtime.
  Tensor(std::shared_ptr<Runtime> runtime, ListedDevice device, OwnedValue value,
         std::shared_ptr<const void> owner = nullptr);
  virtual ~Tensor() = default;

  ElementType type() const { return type_; }
  const std::vector<int64_t>& shape() const { return shape_; }
  size_t size_bytes() const { return size_bytes_; }
  const ListedDevice& device() const { return device_; }
  OrtValue* value() const { return value_.get(); }
  void* address() const;  // on a device, only a handle

  void require_size(size_t size_bytes) const;
  void write(std::span<const std::byte> source);
  void read(std::span<std::byte> destination) const;
  void copy_from(const Tensor& source);

  // The submitted runs that use it, for turns.h alone.
  struct Uses {
    std::shared_ptr<Outcome> writer;
    std::list<std::shared_ptr<Outcome>> readers;  // since then
  };
  Uses& uses() const { return uses_; }

 protected:
  // For a tensor on a device that is not empty. These ask ONNX Runtime to copy.
  virtual void upload(std::span<const std::byte> source);
  virtual void download(std::span<std::byte> destination) const;
  virtual void copy_on_device(const Tensor& source);

 private:
  void transfer(const OrtValue* source, OrtValue* destination) const;

  std::shared_ptr<Runtime> runtime_;  // these two outlive the value
  std::shared_ptr<const void> owner_;
  ListedDevice device_;
  ElementType type_ = ElementType::kUndefined;
  std::vector<int64_t> shape_;
  size_t size_bytes_ = 0;
  OwnedValue value_;
  mutable Uses uses_;
};

using Inputs = std::vector<std::shared_ptr<const Tensor>>;
using Outputs = std::vector<std::shared_ptr<Tensor>>;

struct TensorForm {
  ElementType type;
  std::span<const int64_t> shape;
};

std::pair<ElementType, std::vector<int64_t>> form_of(const OrtValue* value);

// A value over memory that stays the caller's: the host's, unless `memory` says otherwise.
OwnedValue view_of(void* data, TensorForm form, const OrtMemoryInfo* memory = host_memory());

}  // namespace vulkite::host
