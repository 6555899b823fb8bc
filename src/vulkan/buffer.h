#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace vulkite {

class Device;

// Tensors start at multiples of this, the largest minStorageBufferOffsetAlignment that Vulkan
// allows, and own the bytes up to the next multiple: kernels move whole words.
inline constexpr uint64_t kTensorAlignmentBytes = 256;

// Device memory. It keeps its device open.
class Buffer {
 public:
  // The size is rounded up to kTensorAlignmentBytes, and is never 0. Throws kOutOfMemory.
  Buffer(std::shared_ptr<Device> device, uint64_t size_bytes);
  ~Buffer();

  uint64_t size_bytes() const { return size_bytes_; }
  const Device& device() const { return *device_; }

  // Never repeats within a process, unlike an address or a Vulkan handle.
  uint64_t serial() const { return serial_; }

  // Both return when the copy is done, and take any offset and size. Thread-safe.
  void upload(uint64_t offset_bytes, std::span<const std::byte> source);
  void download(uint64_t offset_bytes, std::span<std::byte> destination) const;

  struct Allocation;
  const Allocation& allocation() const { return *allocation_; }

 private:
  std::shared_ptr<Device> device_;
  uint64_t size_bytes_;
  uint64_t serial_;
  std::unique_ptr<Allocation> allocation_;
};

// A place in a buffer. The buffer may be null for an empty tensor.
struct BufferPlace {
  Buffer* buffer = nullptr;
  uint64_t offset_bytes = 0;
};

// Both places are on one device. Returns when the copy is done.
void copy_on_device(BufferPlace source, BufferPlace destination, uint64_t size_bytes);

}  // namespace vulkite
