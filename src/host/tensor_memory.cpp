#include "host/tensor_memory.h"

#include "base/error.h"
#include "base/tensor_size.h"
#include "host/route.h"

namespace vulkite::host {

std::shared_ptr<Tensor> allocate_tensor(const ListedDevice& device, TensorForm form) {
  if (!device.is_cpu()) return device.route->allocate(form);
  const size_t size_bytes = checked_size_bytes(form.type, form.shape);
  const auto runtime = Runtime::shared();
  OrtValue* value = nullptr;
  check(ort().CreateTensorAsOrtValue(host_allocator(), form.shape.data(), form.shape.size(),
                                     static_cast<ONNXTensorElementDataType>(form.type), &value),
        fmt::format("cannot allocate {} bytes on the host", size_bytes), ErrorCode::kOutOfMemory);
  return std::make_shared<Tensor>(runtime, device, OwnedValue(value));
}

std::shared_ptr<Tensor> allocate_pinned_tensor(const ListedDevice& device, TensorForm form) {
  return device.is_cpu() ? allocate_tensor(device, form) : device.route->allocate_pinned(form);
}

}  // namespace vulkite::host
