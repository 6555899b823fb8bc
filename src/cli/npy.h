#pragma once
// NumPy's file format, as numpy.lib.format defines it.

#include <istream>
#include <ostream>
#include <string_view>

#include "cli/array.h"

namespace vulkite::cli {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Takes versions 1 to 3, in either order of axes and of bytes.
Array read_npy(std::istream& stream);

void write_npy(std::ostream& stream, const Array& array);

}  // namespace vulkite::cli
