#pragma once

#include <string_view>

#include "vulkan/adapter.h"

namespace vulkite {

// Hides abilities and lowers limits, so that tests reach the paths of other GPUs. `mask` is the
// value of VULKITE_MASK. Throws if it names anything unknown.
void apply_mask(std::string_view mask, Abilities& abilities);

}  // namespace vulkite
