// The Agility SDK's way to a device. DOUBLE_CONFIGURATION_FAILS, DOUBLE_FACTORY_FAILS and
// DOUBLE_FACTORY_DEVICE_FAILS each hold a code, in hexadecimal, for one step to fail with.

#include "com_object.h"
#include "doubles.h"

extern "C" const UINT D3D12SDKVersion;  // NOLINT(readability-identifier-naming): Microsoft's name

namespace doubles {
namespace {

HRESULT planned_result(const char* name) {
  return static_cast<HRESULT>(std::stoul('0' + variable(name), nullptr, 16));
}

class DeviceConfiguration final : public ComObject<ID3D12DeviceConfiguration> {
 public:
  D3D12_DEVICE_CONFIGURATION_DESC* GetDesc(D3D12_DEVICE_CONFIGURATION_DESC* out) override {
    *out = {.SDKVersion = D3D12SDKVersion};
    return out;
  }
  HRESULT GetEnabledExperimentalFeatures(GUID*, UINT) override { return S_OK; }
  HRESULT SerializeVersionedRootSignature(const D3D12_VERSIONED_ROOT_SIGNATURE_DESC* description,
                                          ID3DBlob** out, ID3DBlob** error) override {
    return export_of<PFN_D3D12_SERIALIZE_VERSIONED_ROOT_SIGNATURE>(
        LoadLibraryW(L"vkd3d.dll"), "D3D12SerializeVersionedRootSignature")(description, out,
                                                                            error);
  }
  HRESULT CreateVersionedRootSignatureDeserializer(const void*, SIZE_T, REFIID, void**) override {
    return E_NOTIMPL;
  }
};

class DeviceFactory final : public ComObject<ID3D12DeviceFactory> {
 public:
  explicit DeviceFactory(HMODULE core) : core_(core) {}

  HRESULT InitializeFromGlobalState() override { return S_OK; }
  HRESULT ApplyToGlobalState() override { return E_NOTIMPL; }
  HRESULT SetFlags(D3D12_DEVICE_FACTORY_FLAGS flags) override {
    flags_ = flags;
    return S_OK;
  }
  D3D12_DEVICE_FACTORY_FLAGS GetFlags() override { return flags_; }
  HRESULT GetConfigurationInterface(REFCLSID, REFIID, void**) override { return E_NOTIMPL; }
  HRESULT EnableExperimentalFeatures(UINT, const IID*, void*, UINT*) override { return E_NOTIMPL; }
  HRESULT CreateDevice(IUnknown* adapter, D3D_FEATURE_LEVEL level, REFIID id, void** out) override {
    note("factory flags " + std::to_string(flags_));
    if (const HRESULT result = planned_result("DOUBLE_FACTORY_DEVICE_FAILS"); FAILED(result)) {
      return result;
    }
    return export_of<PFN_D3D12_CREATE_DEVICE>(core_, "D3D12CreateDevice")(adapter, level, id, out);
  }

 private:
  HMODULE core_;
  D3D12_DEVICE_FACTORY_FLAGS flags_ = D3D12_DEVICE_FACTORY_FLAG_NONE;
};

class SdkConfiguration final : public ComObject<ID3D12SDKConfiguration1> {
 public:
  HRESULT SetSDKVersion(UINT, LPCSTR) override { return E_NOTIMPL; }
  void FreeUnusedSDKs() override {}
  // Like the real one, it takes only the very version that the file has.
  HRESULT CreateDeviceFactory(UINT version, LPCSTR folder, REFIID id, void** out) override {
    if (const HRESULT result = planned_result("DOUBLE_FACTORY_FAILS"); FAILED(result))
      return result;
    HMODULE core = LoadLibraryA((std::string(folder) + "D3D12Core.dll").c_str());
    if (core == nullptr || *export_of<const UINT*>(core, "D3D12SDKVersion") != version) {
      return static_cast<HRESULT>(0x887E0003);
    }
    return hand_over(new DeviceFactory(core), id, out);
  }
};

class Sentinel final : public ComObject<IUnknown> {
 public:
  Sentinel(void (*on_release)(void*), void* state) : on_release_(on_release), state_(state) {}
  ~Sentinel() override { on_release_(state_); }

 private:
  void (*on_release_)(void*);
  void* state_;
};

}  // namespace

std::string name_of_adapter(void* adapter, LUID& luid) {
  const auto dxcore = vulkite::directml::query<IDXCoreAdapter>(static_cast<IUnknown*>(adapter));
  if (!dxcore) return "graphics";
  std::array<char, 256> name{};
  dxcore->GetProperty(DXCoreAdapterProperty::DriverDescription, &name);
  dxcore->GetProperty(DXCoreAdapterProperty::InstanceLuid, &luid);
  return name.data();
}

void* new_configuration() { return new DeviceConfiguration; }

void* new_sentinel(void (*on_release)(void*), void* state) {
  return new Sentinel(on_release, state);
}

}  // namespace doubles

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" HRESULT WINAPI D3D12GetInterface(REFCLSID kind, REFIID id, void** out) {
  if (kind != CLSID_D3D12SDKConfiguration) return E_NOINTERFACE;
  const HRESULT result = doubles::planned_result("DOUBLE_CONFIGURATION_FAILS");
  return FAILED(result) ? result : doubles::hand_over(new doubles::SdkConfiguration, id, out);
}
