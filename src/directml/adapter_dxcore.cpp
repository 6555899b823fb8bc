#include <map>
#include <ranges>

#include "base/shared_library.h"
#include "directml/adapter.h"
#include "directml/result.h"

namespace vulkite::directml {
namespace {

using Property = DXCoreAdapterProperty;

// Zero where the adapter does not say.
template <class T>
T property_of(IDXCoreAdapter* adapter, Property property) {
  T value{};
  return SUCCEEDED(adapter->GetProperty(property, &value)) ? value : T{};
}

std::string description_of(IDXCoreAdapter* adapter) {
  size_t size = 0;
  adapter->GetPropertySize(Property::DriverDescription, &size);
  std::string text(size, '\0');
  adapter->GetProperty(Property::DriverDescription, size, text.data());
  return text.substr(0, text.find('\0'));
}

// Newer drivers state the hardware's type. For the others, what has no graphics is an NPU.
AdapterKind kind_of(IDXCoreAdapter* adapter) {
  const auto has = [&](const GUID& attribute) { return adapter->IsAttributeSupported(attribute); };
  if (!property_of<bool>(adapter, Property::IsHardware)) return AdapterKind::kSoftware;
  if (has(DXCORE_HARDWARE_TYPE_ATTRIBUTE_NPU)) return AdapterKind::kNpu;
  if (has(DXCORE_HARDWARE_TYPE_ATTRIBUTE_GPU) || has(DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS)) {
    return property_of<bool>(adapter, Property::IsIntegrated) ? AdapterKind::kIntegrated
                                                              : AdapterKind::kDiscrete;
  }
  const bool is_another_type = has(DXCORE_HARDWARE_TYPE_ATTRIBUTE_COMPUTE_ACCELERATOR) ||
                               has(DXCORE_HARDWARE_TYPE_ATTRIBUTE_MEDIA_ACCELERATOR);
  return is_another_type ? AdapterKind::kOtherGpu : AdapterKind::kNpu;
}

std::vector<D3D_FEATURE_LEVEL> levels_of(IDXCoreAdapter* adapter) {
  if (adapter->IsAttributeSupported(DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS)) {
    return {D3D_FEATURE_LEVEL_11_0};
  }
  std::vector<D3D_FEATURE_LEVEL> levels;
  if (adapter->IsAttributeSupported(DXCORE_ADAPTER_ATTRIBUTE_D3D12_GENERIC_ML)) {
    levels.push_back(D3D_FEATURE_LEVEL_1_0_GENERIC);
  }
  if (adapter->IsAttributeSupported(DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE)) {
    levels.push_back(D3D_FEATURE_LEVEL_1_0_CORE);
  }
  return levels;
}

Adapter read_adapter(IDXCoreAdapter* adapter) {
  const auto hardware = property_of<DXCoreHardwareID>(adapter, Property::HardwareID);
  const AdapterKind kind = kind_of(adapter);
  const bool shares_memory = kind == AdapterKind::kIntegrated || kind == AdapterKind::kNpu;
  return {.name = description_of(adapter),
          .driver_version = property_of<uint64_t>(adapter, Property::DriverVersion),
          .kind = kind,
          .vendor_id = hardware.vendorID,
          .device_id = hardware.deviceID,
          .memory_bytes =
              property_of<uint64_t>(adapter, Property::DedicatedAdapterMemory) +
              (shares_memory ? property_of<uint64_t>(adapter, Property::SharedSystemMemory) : 0),
          .luid = luid_number(property_of<LUID>(adapter, Property::InstanceLuid)),
          .levels = levels_of(adapter),
          .handle = adapter};
}

}  // namespace

AdapterList list_dxcore_adapters() {
  const auto create = SharedLibrary("dxcore.dll")
                          .function<HRESULT(WINAPI*)(REFIID, void**)>("DXCoreCreateAdapterFactory");
  ComPtr<IDXCoreAdapterFactory> factory;
  require(create(IID_PPV_ARGS(&factory)), "DXCore does not start");

  // A list holds only the adapters that have all of its attributes, so each needs its own.
  std::map<uint64_t, Adapter> by_luid;
  for (const GUID& attribute :
       {DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS, DXCORE_ADAPTER_ATTRIBUTE_D3D12_GENERIC_ML,
        DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE, DXCORE_HARDWARE_TYPE_ATTRIBUTE_NPU}) {
    ComPtr<IDXCoreAdapterList> found;
    if (FAILED(factory->CreateAdapterList(1, &attribute, IID_PPV_ARGS(&found)))) continue;
    for (uint32_t index = 0; index < found->GetAdapterCount(); ++index) {
      ComPtr<IDXCoreAdapter> handle;
      require(found->GetAdapter(index, IID_PPV_ARGS(&handle)), "DXCore cannot give an adapter");
      const Adapter adapter = read_adapter(handle.Get());
      by_luid.emplace(adapter.luid, adapter);
    }
  }
  AdapterList list{.source = "DXCore"};
  for (const Adapter& adapter : by_luid | std::views::values) {
    if (adapter.levels.empty()) {
      list.skipped.push_back(fmt::format("'{}' has no D3D12 driver", adapter.name));
    } else {
      list.usable.push_back(adapter);
    }
  }
  return list;
}

}  // namespace vulkite::directml
