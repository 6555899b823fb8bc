#pragma once

#include <optional>

#include "kernels/chain.h"
#include "kernels/window.h"

namespace vulkite {

// All that the layout of a convolution's packed weights depends on, beside the device.
struct ConvShape : WindowShape {
  ElementType type = ElementType::kFloat32;
  bool planar_input = false;  // the input is row-major NCHW; only without groups

  // Otherwise the groups are too narrow, and conv_direct.comp runs it.
  bool is_product() const;
  // The length of a row of the product, padded to a multiple of 8.
  int64_t patch_elements() const;
};

// A convolution at known sizes. Its tensors are channels-last, but for a planar input.
struct ConvJob {
  ConvShape shape;
  WindowExtent extent;
  // The extent that a variant is chosen for: sizes that vary between runs are rounded up coarsely,
  // so that a new size seldom needs a new pipeline.
  WindowExtent nominal;
  Region weights;
  Chain epilogue;
  std::optional<Region> operand;  // the epilogue's tensor, of the output's shape

  double flops() const;
  double input_bytes() const;  // these two at the nominal extent
  double output_bytes() const;

  // Appends all that the ranking of its variants depends on.
  void add_facts(std::vector<int64_t>& facts) const;
};

// Starts a dispatch with the constants, parameters and bindings of window.glsl and epilogue.glsl.
Dispatch conv_dispatch(const Shader& shader, int64_t threads, const ConvJob& job,
                       const Tensor& input, const Tensor& output);

double estimate_conv_microseconds(const Program& program, const ConvJob& job);
void add_conv(Program& program, const ConvJob& job, const Tensor& input, const Tensor& output);

// Like add_conv, but `output` gets only the mean over each image.
void add_averaged_conv(Program& program, const ConvJob& job, const Tensor& input,
                       const Tensor& output);

// A channels-last tensor in the arena for the job's whole result.
Tensor add_conv_result(Program& program, const ConvJob& job);

}  // namespace vulkite
