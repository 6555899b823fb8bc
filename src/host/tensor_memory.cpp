#include "host/tensor_memory.h"

#include "base/error.h"
#include "base/tensor_size.h"
#include "provider/imported_memory.h"
#include "vulkan/buffer.h"

namespace vulkite::host {

std::shared_ptr<Tensor> allocate_tensor(const ListedDevice& device, TensorForm form) {
  const size_t size_bytes = checked_size_bytes(form.type, form.shape);
  const auto runtime = Runtime::shared();
  OrtValue* value = nullptr;
  const auto failure = fmt::format("cannot allocate {} bytes on '{}'", size_bytes, device.name());
  check(
      ort().CreateTensorAsOrtValue(runtime->allocator(device), form.shape.data(), form.shape.size(),
                                   static_cast<ONNXTensorElementDataType>(form.type), &value),
      failure, ErrorCode::kOutOfMemory);
  auto tensor = std::make_shared<Tensor>(runtime, device, OwnedValue(value));
  // ONNX Runtime makes the tensor even if a plugin's allocator gave it no memory.
  if (size_bytes > 0 && tensor->address() == nullptr) fail(ErrorCode::kOutOfMemory, "{}", failure);
  return tensor;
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
  const provider::ImportedMemory imported(gpu.open(), memory);
  const auto runtime = Runtime::shared();
  OwnedValue value(imported.make_tensor(provider::Runtime(ort()), runtime->memory_info(gpu),
                                        form.type, form.shape, offset_bytes));
  return std::make_shared<Tensor>(runtime, gpu, std::move(value));
}

}  // namespace vulkite::host
