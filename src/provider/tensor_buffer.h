#pragma once

#include <memory>
#include <span>

#include "base/element_type.h"
#include "provider/runtime.h"
#include "vulkan/buffer.h"

namespace vulkite::provider {

// A buffer that no allocator of ONNX Runtime's owns, with addresses that tensors can have.
class TensorBuffer {
 public:
  explicit TensorBuffer(std::unique_ptr<Buffer> buffer);

  // The caller releases the tensor, which keeps the buffer and borrows `info`.
  OrtValue* make_tensor(const Runtime& ort, const OrtMemoryInfo* info, ElementType type,
                        std::span<const int64_t> shape, uint64_t offset_bytes) const;

 private:
  uint64_t size_bytes_;
  std::shared_ptr<void> address_;
};

}  // namespace vulkite::provider
