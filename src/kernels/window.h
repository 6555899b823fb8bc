#pragma once

#include "kernels/program.h"

namespace vulkite {

struct Size2 {
  int64_t y = 1;
  int64_t x = 1;

  int64_t area() const { return y * x; }
  bool operator==(const Size2&) const = default;
};

// What a model fixes of a sliding window. These become constants of a pipeline.
struct WindowShape {
  Size2 kernel;
  Size2 stride;
  Size2 dilation;
  int64_t input_channels = 1;
  int64_t output_channels = 1;
  int64_t groups = 1;

  int64_t group_inputs() const { return input_channels / groups; }
  int64_t group_outputs() const { return output_channels / groups; }
};

// What a run decides of it. These are only parameters.
struct WindowExtent {
  int64_t images = 1;
  Size2 input;
  Size2 output;
  Size2 padding_before{0, 0};
  Size2 padding_after{0, 0};

  int64_t output_pixels() const { return images * output.area(); }
};

// Sets the constants and the first parameters that window.glsl declares.
void set_window(Dispatch& dispatch, const WindowShape& shape, const WindowExtent& extent);

// The quads of four channels that a channels-last pixel takes.
int64_t pixel_quads(int64_t channels);

}  // namespace vulkite
