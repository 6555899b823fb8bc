#include "vulkan/spirv.h"

namespace vulkite {
namespace {

// From the SPIR-V specification. An instruction starts with its length and its opcode.
constexpr std::ptrdiff_t kHeaderWords = 5;
constexpr uint32_t kOpEntryPoint = 15;
constexpr uint32_t kOpExecutionMode = 16;
constexpr uint32_t kOpCapability = 17;
constexpr uint32_t kPreserveMode = 4461;
constexpr uint32_t kPreserveCapability = 4466;

}  // namespace

std::vector<uint32_t> preserving_special_values(std::span<const uint32_t> module,
                                                uint32_t width_bits) {
  std::vector<uint32_t> words(module.begin(), module.end());
  auto entry = words.begin() + kHeaderWords;
  while ((*entry & 0xFFFFU) != kOpEntryPoint) entry += *entry >> 16U;
  words.insert(entry + (*entry >> 16U),
               {4U << 16U | kOpExecutionMode, entry[2], kPreserveMode, width_bits});
  words.insert(words.begin() + kHeaderWords, {2U << 16U | kOpCapability, kPreserveCapability});
  return words;
}

}  // namespace vulkite
