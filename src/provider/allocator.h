#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "provider/runtime.h"
#include "vulkan/buffer.h"

namespace vulkite::provider {

// What marks an OrtMemoryInfo as ours, beyond PCI's 16 bits. With the GPU maker's own number, ONNX
// Runtime would take our tensors and those of CUDA or MIGraphX for one memory. For the same reason,
// each copy of this library in a process has its own.
uint32_t vendor_id();

// Gives ONNX Runtime one Buffer for each allocation. Thread-safe.
class Allocator : public OrtAllocator {
 public:
  using DeviceSource = std::function<std::shared_ptr<Device>()>;

  // Keeps up to `max_idle_bytes` of freed buffers for reuse. Unless that is 0, it also keeps those
  // that it had to make again, until it is asked for a new size. `info` is borrowed.
  Allocator(const OrtMemoryInfo* info, DeviceSource device, uint64_t max_idle_bytes);

 private:
  void* allocate(uint64_t size_bytes) noexcept;
  void free(const void* address) noexcept;
  std::unique_ptr<Buffer> take_buffer(uint64_t size_bytes);
  void trim();

  const OrtMemoryInfo* info_;
  DeviceSource device_;
  uint64_t max_idle_bytes_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Buffer>> idle_;  // longest idle first
  std::set<uint64_t> dropped_sizes_;
  std::set<uint64_t> recurring_sizes_;  // dropped, and then needed again
};

}  // namespace vulkite::provider
