#pragma once

#include <cstddef>
#include <cstdint>

#include "directml/device.h"

namespace vulkite::directml {

enum class Heap : uint8_t {
  kDevice,
  kCustom,  // the device computes in it, and the host can write it
  kUpload,
  kReadback,
};

struct Resource {
  ComPtr<ID3D12Resource> buffer;
  std::byte* mapped = nullptr;  // for its whole life, in the heaps that the host writes
};

Resource create_resource(const Device& device, Heap heap, uint64_t size_bytes);

}  // namespace vulkite::directml
