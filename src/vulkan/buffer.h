#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace vulkite {

class Device;
struct ExternalMemory;

// Tensors start at multiples of this, the largest minStorageBufferOffsetAlignment that Vulkan
// allows, and own the bytes up to the next multiple: kernels move whole words.
inline constexpr uint64_t kTensorAlignmentBytes = 256;

enum class MemoryKind : uint8_t {
  kDevice,
  kHost,  // pinned: the device reaches it over the bus, so copies to and from it need no staging
};

// Memory that a device can use. It keeps its device open, and may be destroyed while in use.
class Buffer {
 public:
  // The size is rounded up to kTensorAlignmentBytes, and is never 0. Throws kOutOfMemory.
  Buffer(std::shared_ptr<Device> device, uint64_t size_bytes,
         MemoryKind kind = MemoryKind::kDevice);
  // Over all of an app's allocation, whose size may be no multiple of kTensorAlignmentBytes.
  Buffer(std::shared_ptr<Device> device, const ExternalMemory& memory);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  uint64_t size_bytes() const { return size_bytes_; }
  const Device& device() const { return *device_; }

  // Never repeats within a process, unlike an address or a Vulkan handle.
  uint64_t serial() const { return serial_; }

  bool is_imported() const;
  // Empty unless it is of MemoryKind::kHost.
  std::span<std::byte> host_bytes() const { return host_bytes_; }

  // Both come after the work that was submitted on this buffer, return when the copy is done, and
  // take any offset and size. Thread-safe.
  void upload(uint64_t offset_bytes, std::span<const std::byte> source);
  void download(uint64_t offset_bytes, std::span<std::byte> destination);

  struct Allocation;
  const Allocation& allocation() const { return *allocation_; }

 private:
  std::shared_ptr<Device> device_;
  uint64_t size_bytes_;
  uint64_t serial_;
  std::shared_ptr<Allocation> allocation_;
  std::span<std::byte> host_bytes_;
};

// A place in a buffer. The buffer may be null for an empty tensor.
struct BufferPlace {
  Buffer* buffer = nullptr;
  uint64_t offset_bytes = 0;
};

// Both places are on one device. Returns when the copy is done.
void copy_on_device(BufferPlace source, BufferPlace destination, uint64_t size_bytes);

}  // namespace vulkite
