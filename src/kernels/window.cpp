#include "kernels/window.h"

#include "base/arithmetic.h"

namespace vulkite {

void set_window(Dispatch& dispatch, const WindowShape& shape, const WindowExtent& extent) {
  dispatch.set_constants(21, {shape.output_channels, shape.input_channels, shape.kernel.y,
                              shape.kernel.x, shape.stride.y, shape.stride.x, shape.dilation.y,
                              shape.dilation.x, shape.group_inputs(), shape.group_outputs()});
  dispatch.add_parameters({extent.images, extent.input.x, extent.input.y, extent.output.x,
                           extent.output.y, extent.padding_before.x, extent.padding_before.y});
}

int64_t pixel_quads(int64_t channels) { return round_up(channels, kChannelAlignment) / 4; }

}  // namespace vulkite
