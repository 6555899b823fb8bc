#include "host/tensor_memory.h"

#include "base/error.h"
#include "base/tensor_size.h"
#include "provider/tensor_buffer.h"
#include "vulkan/buffer.h"

namespace vulkite::host {
namespace {

// Not from ONNX Runtime's shared allocator, which an app may replace or remove at any time.
std::shared_ptr<Tensor> tensor_in(const ListedDevice& gpu, std::unique_ptr<Buffer> buffer,
                                  uint64_t offset_bytes, TensorForm form) {
  const auto runtime = Runtime::shared();
  OwnedValue value(provider::TensorBuffer(std::move(buffer))
                       .make_tensor(provider::Runtime(ort()), runtime->memory_info(gpu), form.type,
                                    form.shape, offset_bytes));
  return std::make_shared<Tensor>(runtime, gpu, std::move(value));
}

}  // namespace

std::shared_ptr<Tensor> allocate_tensor(const ListedDevice& device, TensorForm form) {
  const size_t size_bytes = checked_size_bytes(form.type, form.shape);
  if (!device.is_cpu()) {
    return tensor_in(device, std::make_unique<Buffer>(device.open(), size_bytes), 0, form);
  }
  const auto runtime = Runtime::shared();
  OrtValue* value = nullptr;
  check(ort().CreateTensorAsOrtValue(host_allocator(), form.shape.data(), form.shape.size(),
                                     static_cast<ONNXTensorElementDataType>(form.type), &value),
        fmt::format("cannot allocate {} bytes on the host", size_bytes), ErrorCode::kOutOfMemory);
  return std::make_shared<Tensor>(runtime, device, OwnedValue(value));
}

std::shared_ptr<Tensor> allocate_pinned_tensor(const ListedDevice& device, TensorForm form) {
  if (device.is_cpu()) return allocate_tensor(device, form);
  const size_t size_bytes = checked_size_bytes(form.type, form.shape);
  const auto buffer = std::make_shared<Buffer>(device.open(), size_bytes, MemoryKind::kHost);
  return std::make_shared<Tensor>(Runtime::shared(), ListedDevice{},
                                  view_of(buffer->host_bytes().data(), form), buffer);
}

std::shared_ptr<Tensor> import_tensor(const ListedDevice& gpu, const ExternalMemory& memory,
                                      uint64_t offset_bytes, TensorForm form) {
  return tensor_in(gpu, std::make_unique<Buffer>(gpu.open(), memory), offset_bytes, form);
}

}  // namespace vulkite::host
