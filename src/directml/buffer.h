#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>

#include "directml/resource.h"

namespace vulkite::directml {

// The memory of one tensor, which starts at the start of a resource.
class Buffer {
 public:
  Buffer(std::shared_ptr<Device> device, size_t size_bytes);
  // In a resource that someone else made. Throws unless DirectML can use it.
  Buffer(std::shared_ptr<Device> device, ID3D12Resource* resource, size_t size_bytes);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  Device& device() const { return *device_; }
  ID3D12Resource* resource() const { return resource_.buffer.Get(); }

  // Notes that this work reads or writes it. Thread-safe.
  void use_until(Ticket ticket) const;

  // Each comes after vulkite's earlier use of it, and returns when it is done.
  void write(std::span<const std::byte> source);
  void read(std::span<std::byte> destination) const;
  void copy_from(const Buffer& source, size_t size_bytes);

 private:
  std::shared_ptr<Device> device_;
  Resource resource_;
  mutable std::atomic<Ticket> last_use_ = 0;
};

}  // namespace vulkite::directml
