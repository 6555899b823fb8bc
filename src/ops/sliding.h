#pragma once

#include "graph/dim.h"
#include "graph/onnx.h"
#include "kernels/array/fold.h"
#include "kernels/window.h"

namespace vulkite {

// How a window is placed on an input of any size. An input with fewer than two spatial axes is
// treated as having leading ones of size 1.
struct Sliding {
  enum class Padding : uint8_t { kExplicit, kSameUpper, kSameLower };

  // Reads the attributes that Conv and the pools share, into the result and `shape`.
  static Sliding import(const OnnxNode& node, std::span<const int64_t> kernel, WindowShape& shape);

  // Throws if the input has another rank, or is smaller than the window.
  Shape output_shape(const WindowShape& shape, const Shape& input, Dim channels) const;
  WindowExtent extent(const WindowShape& shape, std::span<const int64_t> input) const;

  size_t spatial_axes = 0;
  Padding padding = Padding::kExplicit;
  Size2 before{0, 0};
  Size2 after{0, 0};
  bool ceil_mode = false;
  bool pools = false;  // ONNX Runtime lets a pool's window overhang, and its output be empty
};

// Declines a stride that leaves gaps. A size of the kernel that is not known is taken for 1.
void check_same_padding(const OnnxNode& node, const Sizes& kernel);

// The windows on each of any number of spatial axes. Also gives each axis's size with padding.
std::vector<Windows> place_windows(const OnnxNode& node, const Sizes& kernel, const Sizes& input,
                                   Sizes* padded_sizes = nullptr);

// The last two of at most two sizes, with `missing` for any that are not there.
Size2 to_size2(std::span<const int64_t> sizes, int64_t missing);

}  // namespace vulkite
