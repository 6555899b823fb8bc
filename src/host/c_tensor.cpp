#include <utility>

#include "host/c_boundary.h"
#include "host/tensor_memory.h"

namespace vulkite::host {
namespace {

TensorForm form_argument(vulkite_element_type type, const int64_t* shape, size_t rank) {
  if (!std::in_range<std::underlying_type_t<ElementType>>(type)) {
    fail(ErrorCode::kInvalidArgument, "type is {}, which is no element type", type);
  }
  return {static_cast<ElementType>(type), array_argument(shape, rank, "shape")};
}

ListedDevice device_or_host(const vulkite_device* device) {
  const auto listed = optional_argument(device, "device");
  return listed ? *listed : ListedDevice{};
}

}  // namespace
}  // namespace vulkite::host

using namespace vulkite;
using namespace vulkite::host;

vulkite_error* vulkite_tensor_create(const vulkite_device* device, vulkite_element_type type,
                                     const int64_t* shape, size_t rank,
                                     vulkite_tensor** out_tensor) {
  return create(out_tensor, "out_tensor", [&] {
    return allocate_tensor(device_or_host(device), form_argument(type, shape, rank));
  });
}

vulkite_error* vulkite_tensor_create_pinned(const vulkite_device* device, vulkite_element_type type,
                                            const int64_t* shape, size_t rank,
                                            vulkite_tensor** out_tensor) {
  return create(out_tensor, "out_tensor", [&] {
    return allocate_pinned_tensor(device_or_host(device), form_argument(type, shape, rank));
  });
}

vulkite_error* vulkite_tensor_import(const vulkite_device* device,
                                     const vulkite_external_memory* memory,
                                     vulkite_element_type type, const int64_t* shape, size_t rank,
                                     vulkite_tensor** out_tensor) {
  return create(out_tensor, "out_tensor", [&] {
    return argument(device, "device")
        ->require_route()
        .import_tensor(*not_null(memory, "memory"), form_argument(type, shape, rank));
  });
}

void vulkite_tensor_release(vulkite_tensor* tensor) { release(tensor); }

const vulkite_device* vulkite_tensor_device(const vulkite_tensor* tensor) {
  return lend<vulkite_device>(tensor, [](auto& self) { return &self.device(); });
}

vulkite_element_type vulkite_tensor_type(const vulkite_tensor* tensor) {
  return ask(tensor, [](auto& self) { return static_cast<vulkite_element_type>(self.type()); });
}

size_t vulkite_tensor_rank(const vulkite_tensor* tensor) {
  return ask(tensor, [](auto& self) { return self.shape().size(); });
}

const int64_t* vulkite_tensor_shape(const vulkite_tensor* tensor) {
  return ask(tensor, [](auto& self) { return self.shape().data(); });
}

size_t vulkite_tensor_size_bytes(const vulkite_tensor* tensor) {
  return ask(tensor, [](auto& self) { return self.size_bytes(); });
}

void* vulkite_tensor_data(vulkite_tensor* tensor) {
  return ask(tensor, [](auto& self) { return self.device().is_cpu() ? self.address() : nullptr; });
}

vulkite_error* vulkite_tensor_write(vulkite_tensor* tensor, const void* data, size_t size_bytes) {
  return guarded([&] {
    write_in_turn(argument(tensor, "tensor"),
                  array_argument(static_cast<const std::byte*>(data), size_bytes, "data"));
  });
}

vulkite_error* vulkite_tensor_read(const vulkite_tensor* tensor, void* data, size_t size_bytes) {
  return guarded([&] {
    read_in_turn(argument(tensor, "tensor"),
                 array_argument(static_cast<std::byte*>(data), size_bytes, "data"));
  });
}

vulkite_error* vulkite_semaphore_import(const vulkite_device* device,
                                        vulkite_handle_type handle_type, int64_t handle,
                                        vulkite_semaphore** out_semaphore) {
  return create(out_semaphore, "out_semaphore", [&] {
    return argument(device, "device")->require_route().import_semaphore(handle_type, handle);
  });
}

void vulkite_semaphore_release(vulkite_semaphore* semaphore) { release(semaphore); }
