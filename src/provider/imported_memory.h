#pragma once

#include <memory>
#include <span>

#include "base/element_type.h"
#include "provider/runtime.h"
#include "vulkan/external.h"

namespace vulkite::provider {

// An app's own memory, with addresses that tensors can have.
class ImportedMemory {
 public:
  ImportedMemory(std::shared_ptr<Device> device, const ExternalMemory& memory);

  // The caller releases the tensor, which keeps the memory imported and borrows `info`.
  OrtValue* make_tensor(const Runtime& ort, const OrtMemoryInfo* info, ElementType type,
                        std::span<const int64_t> shape, uint64_t offset_bytes) const;

 private:
  uint64_t size_bytes_;
  std::shared_ptr<void> address_;
};

}  // namespace vulkite::provider
