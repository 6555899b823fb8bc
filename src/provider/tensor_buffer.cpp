#include "provider/tensor_buffer.h"

#include <bit>
#include <tuple>

#include "base/error.h"
#include "base/tensor_size.h"
#include "provider/address_space.h"

namespace vulkite::provider {
namespace {

// ONNX Runtime tells of a tensor's end through the Free() of an allocator.
struct Keeper : OrtAllocator {
  Keeper(const OrtMemoryInfo* memory_info, std::shared_ptr<void> memory)
      : OrtAllocator{}, info(memory_info), kept(std::move(memory)) {
    version = kApiVersion;
    Info = [](const OrtAllocator* self) { return static_cast<const Keeper*>(self)->info; };
    Free = [](OrtAllocator* self, void*) { delete static_cast<Keeper*>(self); };
  }

  const OrtMemoryInfo* info;
  std::shared_ptr<void> kept;
};

}  // namespace

TensorBuffer::TensorBuffer(std::unique_ptr<Buffer> buffer)
    : size_bytes_(buffer->size_bytes()),
      address_(AddressSpace::shared().insert(std::move(buffer)),
               [](void* address) { AddressSpace::shared().remove(address); }) {}

OrtValue* TensorBuffer::make_tensor(const Runtime& ort, const OrtMemoryInfo* info, ElementType type,
                                    std::span<const int64_t> shape, uint64_t offset_bytes) const {
  const uint64_t tensor_bytes = checked_size_bytes(type, shape);
  if (offset_bytes > size_bytes_ || tensor_bytes > size_bytes_ - offset_bytes) {
    fail(ErrorCode::kInvalidArgument,
         "a tensor of {} bytes at offset_bytes {} leaves the memory, whose size_bytes is {}",
         tensor_bytes, offset_bytes, size_bytes_);
  }
  auto keeper = std::make_unique<Keeper>(info, address_);
  auto* tensor = ort.get<OrtValue*>(
      ort->CreateTensorWithDataAndDeleterAsOrtValue, keeper.get(),
      std::bit_cast<void*>(std::bit_cast<uintptr_t>(address_.get()) + offset_bytes), tensor_bytes,
      shape.data(), shape.size(), static_cast<ONNXTensorElementDataType>(type));
  std::ignore = keeper.release();  // the tensor has it now
  return tensor;
}

}  // namespace vulkite::provider
