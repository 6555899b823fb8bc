#pragma once
// The GPUs and NPUs that D3D12 can reach.

#include <cstdint>
#include <string>
#include <vector>

#include "directml/com.h"

namespace vulkite::directml {

// In order of preference.
enum class AdapterKind : uint8_t { kDiscrete, kIntegrated, kOtherGpu, kNpu, kSoftware };

struct Adapter {
  std::string id;  // from its PCI ids, since a LUID lasts only until the next restart
  std::string name;
  uint64_t driver_version = 0;
  AdapterKind kind = AdapterKind::kOtherGpu;
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  uint64_t memory_bytes = 0;
  uint64_t luid = 0;
  std::vector<D3D_FEATURE_LEVEL> levels;  // at which to try making a device, in order
  ComPtr<IUnknown> handle;                // DXCore's or DXGI's
};

struct AdapterList {
  std::vector<Adapter> usable;  // best first
  std::vector<std::string> skipped;
  std::string source;  // "DXCore", "DXGI" or empty
};

// Asks DXCore or, without that, DXGI. Failures become sentences of `skipped`.
AdapterList list_adapters();

// What the whole process now uses of the adapter's memory. 0 if the driver does not say.
uint64_t used_bytes(const Adapter& adapter);

// Both throw if the system lacks the library. They leave the ids empty.
AdapterList list_dxcore_adapters();
AdapterList list_dxgi_adapters();

}  // namespace vulkite::directml
