#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace vulkite {

class Device;
class Pipeline;

// Twice what Vulkan guarantees, for a language model's kernels. A device with fewer is not listed.
inline constexpr uint32_t kBindingCount = 8;
// A shader that declares no more than these may be given fewer.
inline constexpr uint32_t kUsualBindingCount = 5;
// Vulkan guarantees 128 bytes of push constants. The first word is the dispatch's first workgroup.
inline constexpr uint32_t kMaxParameterWords = 31;

struct Shader {
  std::string_view name;
  std::span<const uint32_t> spirv;
  bool uses_matrix_units = false;
};

struct PipelineSpec {
  const Shader* shader = nullptr;   // has static lifetime
  std::vector<uint32_t> constants;  // specialisation constants, by id

  auto operator<=>(const PipelineSpec&) const = default;
};

struct PipelineSet {
  std::vector<std::shared_ptr<Pipeline>> pipelines;  // one a spec; release before the device
  size_t compiled = 0;                               // those found neither in memory nor on disk
};

// Compiles in parallel whatever is missing. Thread-safe.
PipelineSet get_pipelines(Device& device, std::span<const PipelineSpec> specs);

}  // namespace vulkite
