#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

namespace vulkite::directml {

// Windows packs a driver's or a file's version into four parts of 16 bits.
inline std::string version_text(uint64_t version) {
  return fmt::format("{}.{}.{}.{}", version >> 48U, version >> 32U & 0xFFFFU,
                     version >> 16U & 0xFFFFU, version & 0xFFFFU);
}

}  // namespace vulkite::directml
