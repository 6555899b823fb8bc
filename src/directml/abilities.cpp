#include "directml/abilities.h"

#include <array>

#include "directml/result.h"

namespace vulkite::directml {
namespace {

// Zeros if the query fails, which a runtime older than the feature makes it do.
template <class Data>
Data feature_of(ID3D12Device* device, D3D12_FEATURE feature, Data data = {}) {
  return SUCCEEDED(device->CheckFeatureSupport(feature, &data, sizeof data)) ? data : Data{};
}

D3D_FEATURE_LEVEL highest_level(ID3D12Device* device) {
  constexpr std::array kLevels{D3D_FEATURE_LEVEL_1_0_GENERIC, D3D_FEATURE_LEVEL_1_0_CORE,
                               D3D_FEATURE_LEVEL_11_0,        D3D_FEATURE_LEVEL_11_1,
                               D3D_FEATURE_LEVEL_12_0,        D3D_FEATURE_LEVEL_12_1};
  return feature_of<D3D12_FEATURE_DATA_FEATURE_LEVELS>(
             device, D3D12_FEATURE_FEATURE_LEVELS,
             {static_cast<UINT>(kLevels.size()), kLevels.data()})
      .MaxSupportedFeatureLevel;
}

DML_FEATURE_LEVEL highest_level(IDMLDevice* device) {
  constexpr std::array kLevels{DML_FEATURE_LEVEL_5_0, DML_FEATURE_LEVEL_5_1, DML_FEATURE_LEVEL_5_2,
                               DML_FEATURE_LEVEL_6_0, DML_FEATURE_LEVEL_6_1, DML_FEATURE_LEVEL_6_2,
                               DML_FEATURE_LEVEL_6_3, DML_FEATURE_LEVEL_6_4};
  const DML_FEATURE_QUERY_FEATURE_LEVELS asked{static_cast<UINT>(kLevels.size()), kLevels.data()};
  DML_FEATURE_DATA_FEATURE_LEVELS found{};
  require(device->CheckFeatureSupport(DML_FEATURE_FEATURE_LEVELS, sizeof asked, &asked,
                                      sizeof found, &found),
          "DirectML does not tell its feature level");
  return found.MaxSupportedFeatureLevel;
}

// Both APIs number their levels alike.
std::string level_text(uint32_t level, char separator) {
  return fmt::format("{}{}{}", level >> 12U, separator, level >> 8U & 0xFU);
}

std::string level_text(D3D_FEATURE_LEVEL level) {
  if (level == D3D_FEATURE_LEVEL_1_0_GENERIC) return "1_0_GENERIC";
  return level == D3D_FEATURE_LEVEL_1_0_CORE ? "1_0_CORE" : level_text(level, '_');
}

}  // namespace

Abilities query_abilities(ID3D12Device* d3d12, IDMLDevice* directml) {
  const D3D_FEATURE_LEVEL level = highest_level(d3d12);
  const bool is_compute_only = level <= D3D_FEATURE_LEVEL_1_0_CORE;
  return {.d3d12_level = level_text(level),
          .directml_level = level_text(highest_level(directml), '.'),
          .custom_heaps = !is_compute_only || feature_of<D3D12_FEATURE_DATA_D3D12_OPTIONS19>(
                                                  d3d12, D3D12_FEATURE_D3D12_OPTIONS19)
                                                      .ComputeOnlyCustomHeapSupported != FALSE,
          .unified_memory =
              feature_of<D3D12_FEATURE_DATA_ARCHITECTURE>(d3d12, D3D12_FEATURE_ARCHITECTURE).UMA !=
              FALSE};
}

}  // namespace vulkite::directml
