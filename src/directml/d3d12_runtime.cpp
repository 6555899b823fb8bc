#include "directml/d3d12_runtime.h"

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>

#include "base/paths.h"
#include "base/shared_library.h"
#include "directml/result.h"

namespace vulkite::directml {
namespace {

// Not a SharedLibrary: a runtime that turns out to be unusable must not stay loaded.
uint32_t read_sdk_version(const std::filesystem::path& file) {
  const std::unique_ptr<std::remove_pointer_t<HMODULE>, decltype(&FreeLibrary)> library(
      LoadLibraryExW(file.c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32), FreeLibrary);
  if (!library) fail(ErrorCode::kNotFound, "{}", windows_error_text(GetLastError()));
  const auto* version =
      reinterpret_cast<const UINT*>(GetProcAddress(library.get(), "D3D12SDKVersion"));
  if (version == nullptr) fail(ErrorCode::kNotFound, "it does not export D3D12SDKVersion");
  return *version;
}

// The factory takes a narrow path in an encoding that is not specified.
std::string narrow_folder(const std::filesystem::path& file) {
  const std::filesystem::path folder = file.parent_path();
  const bool is_ascii =
      std::ranges::all_of(folder.native(), [](wchar_t each) { return each < 0x80; });
  return to_text((is_ascii ? folder : short_path(folder)) / "");
}

// Only a program can choose its SDK through exports. A library needs a factory.
ComPtr<ID3D12DeviceFactory> create_factory(const SharedLibrary& d3d12, const D3d12Runtime& sdk) {
  ComPtr<ID3D12SDKConfiguration1> configuration;
  require(d3d12.function<PFN_D3D12_GET_INTERFACE>("D3D12GetInterface")(
              CLSID_D3D12SDKConfiguration, IID_PPV_ARGS(&configuration)),
          "this Windows has no device factories");
  ComPtr<ID3D12DeviceFactory> factory;
  require(configuration->CreateDeviceFactory(sdk.sdk_version, narrow_folder(sdk.file).c_str(),
                                             IID_PPV_ARGS(&factory)),
          "cannot make a device factory");
  // Where the driver allows a process only one device, the app's own is better than none.
  require(factory->SetFlags(D3D12_DEVICE_FACTORY_FLAG_ALLOW_RETURNING_EXISTING_DEVICE |
                            D3D12_DEVICE_FACTORY_FLAG_ALLOW_RETURNING_INCOMPATIBLE_EXISTING_DEVICE),
          "cannot set the device factory's flags");
  return factory;
}

ComPtr<ID3D12Device> create_at_first_level(const Adapter& adapter, std::string_view context,
                                           auto create) {
  ComPtr<ID3D12Device> device;
  HRESULT result = E_INVALIDARG;
  for (const D3D_FEATURE_LEVEL level : adapter.levels) {
    result = create(adapter.handle.Get(), level, IID_PPV_ARGS(&device));
    if (SUCCEEDED(result)) break;
  }
  require(result, context);
  return device;
}

}  // namespace

AgilitySearch find_agility_sdk(const std::filesystem::path& given) {
  const std::filesystem::path library = own_library_path().parent_path();
  const std::filesystem::path program = library_that_holds(GetModuleHandleW(nullptr)).parent_path();
  AgilitySearch search;
  std::vector<std::filesystem::path> tried;
  for (const auto& folder : {given, library / "D3D12", program / "D3D12", library, program}) {
    if (folder.empty() || std::ranges::contains(tried, folder)) continue;
    tried.push_back(folder);
    const std::filesystem::path file = folder / "D3D12Core.dll";
    std::error_code ignored;
    if (folder != given && !std::filesystem::exists(file, ignored)) continue;
    try {
      if (!is_full_path(file)) fail(ErrorCode::kNotFound, "it is not a full path");
      search.found = {file, read_sdk_version(file)};
      break;
    } catch (const Error& cause) {
      search.refusals.push_back(fmt::format("'{}' is not used: {}", to_text(file), cause.what()));
    }
  }
  return search;
}

CreatedDevice create_d3d12_device(const Adapter& adapter, AgilitySearch agility) {
  const SharedLibrary d3d12("d3d12.dll");
  CreatedDevice created{.refusals = std::move(agility.refusals)};
  if (const auto& sdk = agility.found) {
    try {
      const auto factory = create_factory(d3d12, *sdk);
      created.device = create_at_first_level(
          adapter, "the factory cannot make a device",
          [&](auto&&... arguments) { return factory->CreateDevice(arguments...); });
      return created;
    } catch (const Error& cause) {
      created.refusals.push_back(
          fmt::format("the system's D3D12 runtime stands in for Agility SDK {} in '{}': {}",
                      sdk->sdk_version, to_text(sdk->file), cause.what()));
    }
  }
  std::string context;
  for (const std::string& refusal : created.refusals) context += refusal + "; ";
  created.device =
      create_at_first_level(adapter, context + "D3D12 cannot make a device",
                            d3d12.function<PFN_D3D12_CREATE_DEVICE>("D3D12CreateDevice"));
  return created;
}

D3d12Runtime runtime_of(ID3D12Device* device) {
  // A COM object begins with the address of its methods' table, which lies in its library.
  D3d12Runtime runtime{.file = library_that_holds(*reinterpret_cast<void**>(device))};
  if (const auto configuration = query<ID3D12DeviceConfiguration>(device)) {
    runtime.sdk_version =
        returned(configuration.Get(), &ID3D12DeviceConfiguration::GetDesc).SDKVersion;
  }
  return runtime;
}

}  // namespace vulkite::directml
