#pragma once
// Makes D3D12 devices, on the Agility SDK's runtime where an app ships one.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "directml/adapter.h"

namespace vulkite::directml {

// Older runtimes crash on long prompts.
inline constexpr uint32_t kSoundSdkVersion = 614;

struct D3d12Runtime {
  std::filesystem::path file;
  uint32_t sdk_version = 0;  // 0: too old to say
};

struct AgilitySearch {
  std::optional<D3d12Runtime> found;
  std::vector<std::string> refusals;
};

// Looks for D3D12Core.dll in `given`, unless that is empty; in the D3D12 folders beside this
// library and the program; then beside those two themselves.
AgilitySearch find_agility_sdk(const std::filesystem::path& given);

struct CreatedDevice {
  ComPtr<ID3D12Device> device;
  std::vector<std::string> refusals;  // of each runtime that was passed over
};

// Falls back to the system's runtime, and throws if that fails too.
CreatedDevice create_d3d12_device(const Adapter& adapter, AgilitySearch agility);

// Asked of the device, because a factory may hand out one that the app made on another runtime.
D3d12Runtime runtime_of(ID3D12Device* device);

}  // namespace vulkite::directml
