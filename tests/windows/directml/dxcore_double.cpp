// A DXCore with the adapters that DOUBLE_ADAPTERS names, separated by commas.

#include <algorithm>
#include <cstring>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "com_object.h"
#include "doubles.h"

namespace doubles {
namespace {

struct Description {
  bool has(REFGUID attribute) const {
    const std::pair<const char*, GUID> words[] = {
        {"graphics", DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS},
        {"generic", DXCORE_ADAPTER_ATTRIBUTE_D3D12_GENERIC_ML},
        {"core", DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE},
        {"gpu", DXCORE_HARDWARE_TYPE_ATTRIBUTE_GPU},
        {"npu", DXCORE_HARDWARE_TYPE_ATTRIBUTE_NPU},
        {"accelerator", DXCORE_HARDWARE_TYPE_ATTRIBUTE_COMPUTE_ACCELERATOR}};
    return std::ranges::any_of(words, [&](const auto& word) {
      return word.second == attribute && has_word(name, word.first);
    });
  }

  // What identifies an adapter follows from its name, and not from its place in the list.
  uint32_t number() const {
    return std::ranges::fold_left(name, 0U,
                                  [](uint32_t sum, char next) { return sum * 31 + next; });
  }

  template <class T>
  static std::string bytes_of(T value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
  }

  // Empty if it lacks the property.
  std::string property(DXCoreAdapterProperty which) const {
    using enum DXCoreAdapterProperty;
    if (which == InstanceLuid && has_word(name, "lavapipe")) return bytes_of(LUID{0xBEEF, 2});
    if (which == InstanceLuid) return bytes_of(LUID{number(), 1});
    if (which == DriverVersion) return bytes_of(uint64_t{0x0020'0000'0064'0BB8});  // 32.0.100.3000
    if (which == DriverDescription) return name + '\0';
    if (which == HardwareID) return bytes_of(DXCoreHardwareID{0xABCD, number() & 0xFFFFU});
    if (which == DedicatedAdapterMemory) return bytes_of(uint64_t{1} << 30U);
    if (which == SharedSystemMemory) return bytes_of(uint64_t{1} << 32U);
    if (which == IsHardware) return bytes_of(!has_word(name, "software"));
    if (which == IsIntegrated) return bytes_of(has_word(name, "integrated"));
    return {};
  }

  std::string name;
};

std::vector<Description> described() {
  std::vector<Description> adapters;
  const std::string names = variable("DOUBLE_ADAPTERS");
  for (const auto name : std::views::split(names, ','))
    adapters.push_back({{name.begin(), name.end()}});
  return adapters;
}

class Adapter final : public ComObject<IDXCoreAdapter> {
 public:
  explicit Adapter(Description description) : description_(std::move(description)) {}

  bool IsValid() override { return true; }
  bool IsAttributeSupported(REFGUID attribute) override { return description_.has(attribute); }
  bool IsPropertySupported(DXCoreAdapterProperty which) override {
    return !description_.property(which).empty();
  }
  HRESULT GetProperty(DXCoreAdapterProperty which, size_t size, void* out) override {
    const std::string bytes = description_.property(which);
    if (bytes.empty()) return DXGI_ERROR_UNSUPPORTED;
    if (size < bytes.size()) return E_INVALIDARG;
    std::ranges::copy(bytes, static_cast<char*>(out));
    return S_OK;
  }
  HRESULT GetPropertySize(DXCoreAdapterProperty which, size_t* size) override {
    *size = description_.property(which).size();
    return *size > 0 ? S_OK : DXGI_ERROR_UNSUPPORTED;
  }
  bool IsQueryStateSupported(DXCoreAdapterState state) override {
    return state == DXCoreAdapterState::AdapterMemoryBudget;
  }
  HRESULT QueryState(DXCoreAdapterState state, size_t, const void*, size_t, void* out) override {
    if (!IsQueryStateSupported(state)) return DXGI_ERROR_UNSUPPORTED;
    *static_cast<DXCoreAdapterMemoryBudget*>(out) = {.budget = 1U << 30U, .currentUsage = 123456};
    return S_OK;
  }
  bool IsSetStateSupported(DXCoreAdapterState) override { return false; }
  HRESULT SetState(DXCoreAdapterState, size_t, const void*, size_t, const void*) override {
    return E_NOTIMPL;
  }
  HRESULT GetFactory(REFIID, void**) override { return E_NOTIMPL; }

 private:
  Description description_;
};

class AdapterList final : public ComObject<IDXCoreAdapterList> {
 public:
  explicit AdapterList(std::span<const GUID> attributes) {
    std::erase_if(adapters_, [&](const Description& adapter) {
      return !std::ranges::all_of(attributes, [&](REFGUID each) { return adapter.has(each); });
    });
  }

  HRESULT GetAdapter(uint32_t index, REFIID id, void** out) override {
    if (index >= adapters_.size()) return E_INVALIDARG;
    return hand_over(new Adapter(adapters_[index]), id, out);
  }
  uint32_t GetAdapterCount() override { return adapters_.size(); }
  bool IsStale() override { return false; }
  HRESULT GetFactory(REFIID, void**) override { return E_NOTIMPL; }
  HRESULT Sort(uint32_t, const DXCoreAdapterPreference*) override { return S_OK; }
  bool IsAdapterPreferenceSupported(DXCoreAdapterPreference) override { return false; }

 private:
  std::vector<Description> adapters_ = described();
};

class AdapterFactory final : public ComObject<IDXCoreAdapterFactory> {
 public:
  HRESULT CreateAdapterList(uint32_t count, const GUID* attributes, REFIID id,
                            void** out) override {
    return hand_over(new AdapterList({attributes, count}), id, out);
  }
  HRESULT GetAdapterByLuid(const LUID& luid, REFIID id, void** out) override {
    for (const Description& adapter : described()) {
      if (adapter.number() == luid.LowPart) return hand_over(new Adapter(adapter), id, out);
    }
    return E_INVALIDARG;
  }
  bool IsNotificationTypeSupported(DXCoreNotificationType) override { return false; }
  HRESULT RegisterEventNotification(IUnknown*, DXCoreNotificationType,
                                    PFN_DXCORE_NOTIFICATION_CALLBACK, void*, uint32_t*) override {
    return E_NOTIMPL;
  }
  HRESULT UnregisterEventNotification(uint32_t) override { return E_NOTIMPL; }
};

}  // namespace
}  // namespace doubles

// NOLINTNEXTLINE(readability-identifier-naming): Microsoft's name
extern "C" HRESULT WINAPI DXCoreCreateAdapterFactory(REFIID id, void** out) {
  if (doubles::variable("DOUBLE_ADAPTERS").empty()) return E_FAIL;
  return doubles::hand_over(new doubles::AdapterFactory, id, out);
}
