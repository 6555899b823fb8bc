#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "provider/runtime.h"
#include "vulkan/buffer.h"

namespace vulkite::provider {

// Where the bytes of a tensor on a device are.
struct DeviceRange {
  BufferPlace place;
  uint64_t size_bytes = 0;
};

// ONNX Runtime knows device memory as pointers, and adds offsets to them. Vulkan has none to give,
// so each buffer is lent a range of addresses that no host memory can have. Thread-safe.
class AddressSpace {
 public:
  // One serves all devices and registrations, so that an address never means two things.
  static AddressSpace& shared();

  void* insert(std::unique_ptr<Buffer> buffer);

  // Null unless `address` came from insert().
  std::unique_ptr<Buffer> remove(const void* address);

  // An allocator can only return null, and ONNX Runtime goes on to use that. find() then throws
  // the cause that is noted here.
  void note_failed_allocation(std::exception_ptr cause);

  // Throws unless all of these bytes lie in one buffer.
  BufferPlace find(const void* address, uint64_t size_bytes) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Buffer>> slots_;
  std::vector<uint64_t> free_slots_;
  std::exception_ptr failed_allocation_;
};

// An empty tensor has no buffer.
DeviceRange locate(const Runtime& ort, const OrtValue* tensor);

}  // namespace vulkite::provider
