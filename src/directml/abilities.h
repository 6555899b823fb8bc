#pragma once

#include <string>

#include "directml/com.h"

namespace vulkite::directml {

// Each is queried.
struct Abilities {
  std::string d3d12_level;     // such as "12_1" or "1_0_CORE"
  std::string directml_level;  // such as "6.4"
  bool custom_heaps = false;
  bool unified_memory = false;

  // A custom heap that the host can write is in the host's memory. A device with memory of its own
  // would then cross the bus at every read, which costs more than one staged copy.
  bool uploads_directly() const { return custom_heaps && unified_memory; }
};

Abilities query_abilities(ID3D12Device* d3d12, IDMLDevice* directml);

}  // namespace vulkite::directml
