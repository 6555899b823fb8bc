#include "directml/resource.h"

#include <fmt/format.h>

namespace vulkite::directml {
namespace {

struct HeapUse {
  D3D12_HEAP_PROPERTIES properties;
  D3D12_RESOURCE_FLAGS flags = D3D12_RESOURCE_FLAG_NONE;
  D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
};

HeapUse use_of(Heap heap) {
  switch (heap) {
    case Heap::kCustom:
      return {{D3D12_HEAP_TYPE_CUSTOM, D3D12_CPU_PAGE_PROPERTY_WRITE_COMBINE, D3D12_MEMORY_POOL_L0},
              D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS};
    case Heap::kUpload:
      return {.properties = {D3D12_HEAP_TYPE_UPLOAD}, .state = D3D12_RESOURCE_STATE_GENERIC_READ};
    case Heap::kReadback:
      return {.properties = {D3D12_HEAP_TYPE_READBACK}, .state = D3D12_RESOURCE_STATE_COPY_DEST};
    case Heap::kDevice:
      break;
  }
  return {{D3D12_HEAP_TYPE_DEFAULT}, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS};
}

}  // namespace

Resource create_resource(const Device& device, Heap heap, uint64_t size_bytes) {
  const HeapUse use = use_of(heap);
  const D3D12_RESOURCE_DESC description{.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                        .Width = size_bytes,
                                        .Height = 1,
                                        .DepthOrArraySize = 1,
                                        .MipLevels = 1,
                                        .SampleDesc = {.Count = 1},
                                        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                        .Flags = use.flags};
  Resource resource;
  device.check(
      device.d3d12()->CreateCommittedResource(&use.properties, D3D12_HEAP_FLAG_NONE, &description,
                                              use.state, nullptr, IID_PPV_ARGS(&resource.buffer)),
      fmt::format("cannot allocate {} bytes on the device", size_bytes));
  if (heap == Heap::kDevice || heap == Heap::kReadback) return resource;
  const D3D12_RANGE read{};
  device.check(resource.buffer->Map(0, &read, reinterpret_cast<void**>(&resource.mapped)),
               "cannot map a buffer");
  return resource;
}

}  // namespace vulkite::directml
