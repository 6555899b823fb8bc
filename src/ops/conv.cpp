#include "ops/conv.h"

#include <array>
#include <bit>

#include "kernels/inverted_residual.h"
#include "ops/convolve.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

// Sizes that the model does not fix go up to a power of two, and the batch to a power of four.
std::vector<int64_t> nominal_sizes(const Shape& symbolic, std::vector<int64_t> sizes) {
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (symbolic[axis].is_number()) continue;
    auto size = std::bit_ceil(static_cast<uint64_t>(sizes[axis]));
    if (axis == 0 && std::countr_zero(size) % 2 != 0) size *= 2;
    sizes[axis] = static_cast<int64_t>(size);
  }
  return sizes;
}

std::vector<ConvJob> make_jobs(const Conv& conv, const Lowering& lowering) {
  std::vector<ConvJob> jobs;
  Shape symbolic = lowering.node.inputs[0]->fact.shape;
  std::vector<int64_t> sizes = lowering.inputs[0].shape;
  uint64_t offset_bytes = 0;
  for (const ConvStage& stage : conv.stages) {
    ConvJob job{.shape = stage.shape,
                .extent = stage.sliding.extent(stage.shape, sizes),
                .weights = lowering.weights.part(offset_bytes, stage.packed_bytes),
                .epilogue = stage.epilogue};
    const auto nominal_input = nominal_sizes(symbolic, sizes);
    symbolic = stage.output_shape(symbolic);
    sizes = numbers(stage.output_shape(Shape(sizes.begin(), sizes.end())));
    const auto nominal_output = nominal_sizes(symbolic, sizes);
    job.nominal = {.images = nominal_input[0],
                   .input = to_size2(std::span(nominal_input).subspan(2), 1),
                   .output = to_size2(std::span(nominal_output).subspan(2), 1)};
    offset_bytes += stage.packed_bytes;
    jobs.push_back(std::move(job));
  }
  if (lowering.inputs.size() > 1) jobs.back().operand = lowering.inputs[1].region;
  return jobs;
}

Value& import_conv(Importer& importer) {
  const OnnxNode& node = importer.node();
  const auto weights = importer.constant(1);
  const Sizes kernel = kernel_of(node, weights.shape);

  ConvStage stage;
  stage.sliding = Sliding::import(node, kernel, stage.shape);
  stage.shape.groups = node.attribute<int64_t>("group", 1);
  if (stage.shape.groups < 1 || weights.shape[0] % stage.shape.groups != 0) {
    decline("{} groups do not divide its {} outputs", stage.shape.groups, weights.shape[0]);
  }
  stage.shape.output_channels = weights.shape[0];
  stage.shape.input_channels = weights.shape[1] * stage.shape.groups;
  stage.set_weights(weights, false);
  if (node.has_input(2)) {
    const auto bias = importer.constant(2);
    if (bias.shape != std::vector{weights.shape[0]}) decline("its bias is not one a channel");
    for (size_t channel = 0; channel < bias.size(); ++channel) {
      stage.weights.bias[channel] = bias.real(channel);
    }
  }
  return importer.add(Conv(std::move(stage)), {&importer.tensor(0, weights.shape.size())});
}

constexpr auto kConvOps = std::to_array<OpDef>({
    {"CausalConvWithState", causal_conv},
    {.name = "Col2Im", .routine = columns_to_image, .check = check_floats},
    {"Conv", conv, 1, import_conv, check_conv<1>},
    {"ConvTranspose", conv_transpose},
});

}  // namespace

void ConvStage::set_weights(const Constant& values, bool transposed) {
  const auto channels = static_cast<size_t>(shape.output_channels);
  shape.type = values.type;
  weights = {.values = values,
             .transposed = transposed,
             .scale = std::vector(channels, 1.0F),
             .bias = std::vector(channels, 0.0F)};
}

Shape ConvStage::output_shape(const Shape& input) const {
  Shape output = sliding.output_shape(shape, input, shape.output_channels);
  if (input[1].differs(shape.input_channels)) {
    fail(ErrorCode::kInvalidArgument, "the input {} has {} channels, and the weights take {}",
         describe(input), input[1].number(), shape.input_channels);
  }
  return output;
}

Fact Conv::infer(std::span<const Fact> inputs) const {
  Shape shape = inputs[0].shape;
  for (const ConvStage& stage : stages) shape = stage.output_shape(shape);
  if (averaged_rank) {
    shape = {shape[0], shape[1]};
    shape.resize(*averaged_rank, 1);
  }
  return {.shape = std::move(shape)};
}

Primitive::Layouts Conv::choose_layouts(const Node& node) {
  // An image's few planes are gathered by the convolution itself, sparing a copy that pads them.
  ConvShape& first = stages[0].shape;
  first.planar_input = node.inputs[0]->layout == Layout::kRowMajor && first.groups == 1 &&
                       first.input_channels < kChannelAlignment;
  return {.output = Layout::kChannelsLast,
          .inputs = {first.planar_input ? Layout::kRowMajor : Layout::kChannelsLast,
                     Layout::kChannelsLast}};
}

std::vector<std::byte> Conv::pack(const Abilities& abilities) {
  std::vector<std::byte> packed;
  for (ConvStage& stage : stages) {
    const auto part = pack_conv_weights(stage.shape, std::exchange(stage.weights, {}), abilities);
    stage.packed_bytes = part.size();
    packed.insert(packed.end(), part.begin(), part.end());
  }
  return packed;
}

Tensor Conv::lower(const Lowering& lowering) const {
  std::vector<ConvJob> jobs = make_jobs(*this, lowering);
  Tensor input = lowering.inputs[0];
  if (element_count(input.shape) == 0) {
    // There is only padding to read, and kernels clamp their loads to a pixel that exists.
    jobs[0].extent.input = {1, 1};
    input.shape.resize(2);
    input.region =
        to_tensor(filled(lowering.program, input.type, {input.padded_elements()}, 0)).region;
  }
  Tensor output = lowering.add_output();
  if (jobs.size() > 1) {
    BlockJob block{.expand = jobs[0], .filter = jobs[1]};
    if (jobs.size() > 2) block.project = jobs[2];
    add_block(lowering.program, block, input, output);
  } else if (averaged_rank) {
    add_averaged_conv(lowering.program, jobs[0], input, output);
  } else {
    add_conv(lowering.program, jobs[0], input, output);
  }
  return output;
}

std::span<const OpDef> conv_ops() { return kConvOps; }

}  // namespace vulkite
