#include "base/shared_library.h"
#include "directml/adapter.h"
#include "directml/result.h"

namespace vulkite::directml {
namespace {

// Without a display driver, the Basic Render Driver also appears without the flag.
bool is_software(const DXGI_ADAPTER_DESC1& description) {
  return (description.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0 ||
         (description.VendorId == 0x1414 && description.DeviceId == 0x8C);
}

Adapter read_adapter(IDXGIAdapter1* adapter) {
  DXGI_ADAPTER_DESC1 description{};
  require(adapter->GetDesc1(&description), "DXGI cannot describe an adapter");
  LARGE_INTEGER version{};
  adapter->CheckInterfaceSupport(__uuidof(IDXGIDevice), &version);
  // DXGI does not tell a discrete GPU from an integrated one.
  return {.name = to_utf8(description.Description),
          .driver_version = static_cast<uint64_t>(version.QuadPart),
          .kind = is_software(description) ? AdapterKind::kSoftware : AdapterKind::kOtherGpu,
          .vendor_id = description.VendorId,
          .device_id = description.DeviceId,
          .memory_bytes = description.DedicatedVideoMemory,
          .luid = luid_number(description.AdapterLuid),
          .levels = {D3D_FEATURE_LEVEL_11_0},
          .handle = adapter};
}

}  // namespace

AdapterList list_dxgi_adapters() {
  const auto create =
      SharedLibrary("dxgi.dll").function<decltype(&CreateDXGIFactory1)>("CreateDXGIFactory1");
  ComPtr<IDXGIFactory1> factory;
  require(create(IID_PPV_ARGS(&factory)), "DXGI does not start");
  AdapterList list{.source = "DXGI"};
  ComPtr<IDXGIAdapter1> handle;
  for (UINT index = 0; SUCCEEDED(factory->EnumAdapters1(index, &handle)); ++index) {
    list.usable.push_back(read_adapter(handle.Get()));
  }
  return list;
}

}  // namespace vulkite::directml
