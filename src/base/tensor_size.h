#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/element_type.h"

namespace vulkite {

// The bytes of a dense tensor that a caller has described. Throws if there can be no such tensor.
size_t checked_size_bytes(ElementType type, std::span<const int64_t> shape);

}  // namespace vulkite
