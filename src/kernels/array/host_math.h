#pragma once

#include "kernels/array/map.h"

namespace vulkite {

// Whether an array of this shape, made from these operands, is the host's to compute.
bool is_for_host(const Arrays& operands, const Sizes& shape);

// Arithmetic on shapes. The operands have one shape. Gives nothing if the result is not the host's
// to compute, or needs a function that only the kernels have.
std::optional<Array> map_on_host(Function function, const Arrays& operands, ElementType type);

}  // namespace vulkite
