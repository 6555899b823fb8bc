#pragma once
// The system's handles, through which an app shares memory and semaphores.

#include <cstdint>

namespace vulkite {

// The numbers are those of the C API.
enum class HandleType : uint8_t {
  kOpaqueFd = 1,
  kD3D12Resource = 2,
  kD3D12Fence = 3,
  kD3D12Heap = 4,
  kOpaqueWin32 = 5,
};

struct ExternalHandle {
  HandleType type;
  intptr_t value;
};

}  // namespace vulkite
