#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vulkan/handle.h"

namespace vulkite {

// In order of preference.
enum class AdapterKind : std::uint8_t { kDiscrete, kIntegrated, kOther, kSoftware };

// A cooperative-matrix product of fp16 operands into fp32 sums, at subgroup scope.
struct MatrixShape {
  uint32_t m, n, k;
};

inline constexpr size_t kMaxMatrixSize = 16;

// Counting through the elements of lane 0, then of lane 1 and so on, the element (k, n) of a
// product's second operand is number by_k[k] + by_n[n].
struct LaneOrder {
  std::array<uint8_t, kMaxMatrixSize> by_k;
  std::array<uint8_t, kMaxMatrixSize> by_n;
};

// What kernels may rely on. Each entry is queried, less what VULKITE_MASK hides.
struct Abilities {
  std::optional<MatrixShape> matrix;
  bool matrix_lanes = true;  // whether to ask for the next, which takes running a kernel
  std::optional<LaneOrder> lane_order;
  uint32_t subgroup_size = 0;    // pinned for the matrix kernels; no other kernel uses subgroups
  uint32_t compute_units = 0;    // a guess from the kind where the driver does not say
  bool compiles_slowly = false;  // a pipeline takes far longer to compile than to run
  uint32_t max_workgroup_threads = 0;
  uint32_t max_shared_bytes = 0;
  uint32_t max_workgroups = 0;  // in one dispatch, along x
  uint64_t max_buffer_range_bytes = 0;
  uint64_t max_allocation_bytes = 0;
  bool update_after_bind = false;     // descriptors can change under a recorded command buffer
  bool host_visible_memory = false;   // the host can map the device's main heap
  bool keeps_special_values = false;  // fp32 NaNs and infinities, when a shader asks
  bool timestamps = false;
  std::vector<HandleType> memory_imports;
  std::vector<HandleType> semaphore_imports;  // as timeline ones
};

// A physical device, not yet opened.
struct Adapter {
  std::string id;  // the device's UUID in hexadecimal: stable across processes and reboots
  // Windows' number for the adapter until the next reboot, with LUID::LowPart in the low half.
  std::optional<uint64_t> luid;
  std::string name;
  std::string driver;  // name and version
  AdapterKind kind = AdapterKind::kOther;
  uint32_t vendor_id = 0;
  uint32_t device_id = 0;
  uint64_t memory_bytes = 0;
  Abilities abilities;
};

struct AdapterList {
  std::vector<Adapter> usable;  // best first
  // A sentence for each device left out, or for why Vulkan itself is missing. Never empty when
  // `usable` is.
  std::vector<std::string> skipped;
};

}  // namespace vulkite
