// Makes the real device pass for the one that its adapter's name describes. It gets a copy of its
// table of methods with a few replaced, and so keeps its identity towards its queues and resources.

#define CINTERFACE
// clang-format off: each needs those before it
#include <windows.h>
#include <unknwn.h>
#include <initguid.h>
#include <directx/d3d12.h>
// clang-format on

#include <atomic>
#include <map>
#include <mutex>

#include "doubles.h"

namespace doubles {
namespace {

struct Disguise {
  std::string name;
  LUID luid{};
  D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
  HRESULT removal = S_OK;

  bool is_compute_only() const { return !has_word(name, "graphics"); }
};

struct Devices {
  static Devices& shared() {
    static auto* const devices = new Devices;
    return *devices;
  }

  std::mutex mutex;
  std::map<void*, Disguise> living;
  ID3D12Device9Vtbl real{};
};

const ID3D12Device9Vtbl& real() { return Devices::shared().real; }

Disguise disguise_of(void* device) {
  const std::scoped_lock lock(Devices::shared().mutex);
  return Devices::shared().living.at(device);
}

void forget(void* device) {
  const std::scoped_lock lock(Devices::shared().mutex);
  Devices::shared().living.erase(device);
}

bool is_in(const wchar_t* library, void* address) {
  HMODULE holder = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      static_cast<wchar_t*>(address), &holder);
  return holder == GetModuleHandleW(library);
}

HRESULT query_interface(ID3D12Device9* device, REFIID id, void** out) {
  if (id != IID_ID3D12DeviceConfiguration) return real().QueryInterface(device, id, out);
  *out = new_configuration();
  return S_OK;
}

HRESULT check_feature(ID3D12Device9* device, D3D12_FEATURE feature, void* data, UINT size) {
  const Disguise disguise = disguise_of(device);
  if (feature == D3D12_FEATURE_D3D12_OPTIONS19) {
    // The caller must not trust what a failed query leaves.
    const bool misleads =
        !disguise.name.contains("heaps") && is_in(L"vulkite.dll", __builtin_return_address(0));
    static_cast<D3D12_FEATURE_DATA_D3D12_OPTIONS19*>(data)->ComputeOnlyCustomHeapSupported =
        has_word(disguise.name, "heaps") || misleads ? TRUE : FALSE;
    return disguise.name.contains("heaps") ? S_OK : E_INVALIDARG;
  }
  const HRESULT result = real().CheckFeatureSupport(device, feature, data, size);
  if (feature == D3D12_FEATURE_ARCHITECTURE) {
    static_cast<D3D12_FEATURE_DATA_ARCHITECTURE*>(data)->UMA =
        has_word(disguise.name, "own-memory") ? FALSE : TRUE;
  }
  // At the generic level DirectML runs only a driver's own operators, and this driver has none.
  if (feature == D3D12_FEATURE_FEATURE_LEVELS && disguise.is_compute_only() &&
      !is_in(L"DirectML.dll", __builtin_return_address(0))) {
    static_cast<D3D12_FEATURE_DATA_FEATURE_LEVELS*>(data)->MaxSupportedFeatureLevel =
        disguise.level;
  }
  return result;
}

HRESULT create_resource(ID3D12Device9* device, const D3D12_HEAP_PROPERTIES* heap,
                        D3D12_HEAP_FLAGS flags, const D3D12_RESOURCE_DESC* description,
                        D3D12_RESOURCE_STATES state, const D3D12_CLEAR_VALUE* clear, REFIID id,
                        void** out) {
  const Disguise disguise = disguise_of(device);
  const bool is_custom = heap->Type == D3D12_HEAP_TYPE_CUSTOM;
  if (is_in(L"vulkite.dll", __builtin_return_address(0))) {
    if (is_custom) note("custom heap on " + disguise.name);
    if (heap->Type == D3D12_HEAP_TYPE_UPLOAD) note("upload heap on " + disguise.name);
  }
  if (is_custom && disguise.is_compute_only() && !has_word(disguise.name, "heaps"))
    return E_INVALIDARG;
  if (description->Width > (uint64_t{1} << 30U)) return E_OUTOFMEMORY;  // all that DXCore lists
  return real().CreateCommittedResource(device, heap, flags, description, state, clear, id, out);
}

HRESULT removal_reason(ID3D12Device9* device) { return disguise_of(device).removal; }

LUID* adapter_luid(ID3D12Device9* device, LUID* out) {
  *out = disguise_of(device).luid;
  return out->LowPart != 0 ? out : real().GetAdapterLuid(device, out);
}

HRESULT refusal_of(const Disguise& disguise) {
  const char* attribute = "graphics";
  if (disguise.level == D3D_FEATURE_LEVEL_1_0_GENERIC) attribute = "generic";
  if (disguise.level == D3D_FEATURE_LEVEL_1_0_CORE) attribute = "core";
  if (!has_word(disguise.name, attribute) ||
      has_word(disguise.name, std::string("broken-") + attribute)) {
    return DXGI_ERROR_UNSUPPORTED;
  }
  // As on Windows, there is no new device while a removed one lives.
  const std::scoped_lock lock(Devices::shared().mutex);
  for (const auto& [device, other] : Devices::shared().living) {
    if (other.name == disguise.name && FAILED(other.removal)) return DXGI_ERROR_DEVICE_REMOVED;
  }
  return S_OK;
}

void put_on(ID3D12Device9* device, const Disguise& disguise) {
  static ID3D12Device9Vtbl methods = [&] {
    ID3D12Device9Vtbl changed = Devices::shared().real = *device->lpVtbl;
    changed.QueryInterface = query_interface;
    changed.CheckFeatureSupport = check_feature;
    changed.CreateCommittedResource = create_resource;
    changed.GetDeviceRemovedReason = removal_reason;
    changed.GetAdapterLuid = adapter_luid;
    return changed;
  }();
  device->lpVtbl = &methods;
  auto* sentinel = static_cast<IUnknown*>(new_sentinel(forget, device));
  methods.SetPrivateDataInterface(device, IID_ID3D12DeviceConfiguration, sentinel);
  sentinel->lpVtbl->Release(sentinel);
  const std::scoped_lock lock(Devices::shared().mutex);
  Devices::shared().living[device] = disguise;
}

}  // namespace
}  // namespace doubles

using namespace doubles;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" HRESULT WINAPI D3D12CreateDevice(IUnknown* adapter, D3D_FEATURE_LEVEL level, REFIID id,
                                            void** out) {
  Disguise disguise{.level = level};
  disguise.name = name_of_adapter(adapter, disguise.luid);
  if (const HRESULT refusal = refusal_of(disguise); FAILED(refusal)) return refusal;
  const HRESULT result = export_of<PFN_D3D12_CREATE_DEVICE>(
      LoadLibraryW(L"vkd3d.dll"), "D3D12CreateDevice")(nullptr, D3D_FEATURE_LEVEL_11_0, id, out);
  if (result == S_OK) put_on(static_cast<ID3D12Device9*>(*out), disguise);
  return result;
}

extern "C" void remove_devices(HRESULT reason) {
  const std::scoped_lock lock(Devices::shared().mutex);
  for (auto& [device, disguise] : Devices::shared().living) disguise.removal = reason;
}
