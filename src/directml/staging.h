#pragma once

#include <cstddef>
#include <mutex>
#include <span>

#include "directml/resource.h"

namespace vulkite::directml {

// Copies on a device's queue, and so after its earlier work. Each call waits. Thread-safe.
class Staging {
 public:
  explicit Staging(Device& device) : device_(device) {}

  void upload(std::span<const std::byte> source, ID3D12Resource* destination);
  void download(ID3D12Resource* source, std::span<std::byte> destination);
  void copy(ID3D12Resource* source, ID3D12Resource* destination, size_t size_bytes);

 private:
  struct Place {
    ID3D12Resource* buffer;
    size_t offset_bytes = 0;
  };

  void run_copy(Place source, Place destination, size_t size_bytes);

  Device& device_;
  std::mutex mutex_;
  // Each is made when it is first needed.
  Resource upload_;
  Resource readback_;
  ComPtr<ID3D12CommandAllocator> allocator_;
  ComPtr<ID3D12GraphicsCommandList> commands_;
};

}  // namespace vulkite::directml
