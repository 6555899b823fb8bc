#include <utility>

#include "host/c_boundary.h"

using namespace vulkite;
using namespace vulkite::host;

vulkite_error* vulkite_tensor_create(const vulkite_device* device, vulkite_element_type type,
                                     const int64_t* shape, size_t rank,
                                     vulkite_tensor** out_tensor) {
  return create(out_tensor, "out_tensor", [&] {
    if (!std::in_range<std::underlying_type_t<ElementType>>(type)) {
      fail(ErrorCode::kInvalidArgument, "type is {}, which is no element type", type);
    }
    return std::make_unique<Tensor>(device != nullptr ? *unwrap(device) : ListedDevice{},
                                    static_cast<ElementType>(type),
                                    array_argument(shape, rank, "shape"));
  });
}

void vulkite_tensor_release(vulkite_tensor* tensor) { delete unwrap(tensor); }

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

vulkite_error* vulkite_tensor_write(vulkite_tensor* tensor, const void* data, size_t size_bytes) {
  return guarded([&] {
    not_null(unwrap(tensor), "tensor")
        ->write(array_argument(static_cast<const std::byte*>(data), size_bytes, "data"));
  });
}

vulkite_error* vulkite_tensor_read(const vulkite_tensor* tensor, void* data, size_t size_bytes) {
  return guarded([&] {
    not_null(unwrap(tensor), "tensor")
        ->read(array_argument(static_cast<std::byte*>(data), size_bytes, "data"));
  });
}
