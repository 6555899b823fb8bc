#include "kernels/conv.h"

#include "base/arithmetic.h"
#include "kernels/conv_direct.h"
#include "kernels/conv_matrix.h"
#include "kernels/reduce.h"

namespace vulkite {
namespace {

template <class Choose>
auto recall(const Program& program, std::string_view kind, const ConvJob& job, uint32_t rank,
            const Choose& choose) {
  Choices::Key key{kind, {rank}};
  job.add_facts(key.facts);
  return program.choices().recall(std::move(key), choose);
}

Candidate<ProductTile> choose_tile(const Program& program, const ConvJob& job, uint32_t rank) {
  return recall(program, "tile", job, rank, [&] {
    return pick(conv_matrix_candidates(program.abilities(), job, false), rank);
  });
}

// Gives nothing if a reduction of its own is the faster way to the mean.
std::optional<Candidate<ProductTile>> choose_averaging_tile(const Program& program,
                                                            const ConvJob& job) {
  constexpr double kReductionMicroseconds = 4;
  if (!job.shape.is_product()) return {};
  const auto fused = conv_matrix_candidates(program.abilities(), job, true);
  const double apart = 1.25 * estimate_conv_microseconds(program, job) + kReductionMicroseconds;
  if (fused.empty() || pick(fused, 0).microseconds >= apart) return {};
  return pick(fused, program.variant_rank());
}

}  // namespace

bool ConvShape::is_product() const {
  return groups == 1 ||
         (group_inputs() % kChannelAlignment == 0 && group_outputs() % kChannelAlignment == 0);
}

int64_t ConvShape::patch_elements() const {
  return planar_input ? round_up(kernel.area() * input_channels, 8)
                      : kernel.area() * round_up(group_inputs(), 8);
}

double ConvJob::flops() const {
  return 2 * static_cast<double>(extent.output_pixels() * shape.output_channels) *
         static_cast<double>(shape.group_inputs() * shape.kernel.area());
}

double ConvJob::input_bytes() const {
  return static_cast<double>(nominal.images * nominal.input.area() * shape.input_channels) *
         static_cast<double>(element_bytes(shape.type));
}

double ConvJob::output_bytes() const {
  return static_cast<double>(nominal.output_pixels() * shape.output_channels) *
         static_cast<double>(element_bytes(shape.type));
}

void ConvJob::add_facts(std::vector<int64_t>& facts) const {
  facts.insert(facts.end(),
               {static_cast<int64_t>(shape.type), shape.planar_input ? 1 : 0, shape.input_channels,
                shape.output_channels, shape.groups, shape.kernel.y, shape.kernel.x, shape.stride.y,
                shape.stride.x, shape.dilation.y, shape.dilation.x, nominal.images, nominal.input.y,
                nominal.input.x, nominal.output.y, nominal.output.x,
                extent.input == extent.output ? 1 : 0, static_cast<int64_t>(weights.size_bytes),
                static_cast<int64_t>(count_instructions(epilogue))});
}

Dispatch conv_dispatch(const Shader& shader, int64_t threads, const ConvJob& job,
                       const Tensor& input, const Tensor& output) {
  Dispatch dispatch(shader, threads, output, input);
  set_chain(dispatch, kEpilogueId, job.epilogue);
  set_window(dispatch, job.shape, job.extent);
  dispatch.bindings.push_back(job.weights);
  if (job.operand) dispatch.bindings.push_back(*job.operand);
  return dispatch;
}

double estimate_conv_microseconds(const Program& program, const ConvJob& job) {
  return job.shape.is_product()
             ? choose_tile(program, job, 0).microseconds
             : pick(conv_direct_candidates(program.abilities(), job), 0).microseconds;
}

void add_conv(Program& program, const ConvJob& job, const Tensor& input, const Tensor& output) {
  const uint32_t rank = program.variant_rank();
  if (job.shape.is_product()) {
    add_conv_matrix(program, job, choose_tile(program, job, rank), false, input, output);
  } else {
    const auto chosen = pick(conv_direct_candidates(program.abilities(), job), rank);
    add_conv_direct(program, job, chosen, input, output);
  }
}

void add_averaged_conv(Program& program, const ConvJob& job, const Tensor& input,
                       const Tensor& output) {
  if (const auto tile = recall(program, "averaging tile", job, program.variant_rank(),
                               [&] { return choose_averaging_tile(program, job); })) {
    add_conv_matrix(program, job, *tile, true, input, output);
    return;
  }
  const Tensor whole = add_conv_result(program, job);
  add_conv(program, job, input, whole);
  add_reduce(
      program, Reduction::kMean,
      {.outer = job.extent.images, .rows = job.extent.output.area(), .inner = whole.padded_size(1)},
      whole, output);
}

Tensor add_conv_result(Program& program, const ConvJob& job) {
  return program.add_tensor(
      job.shape.type, Layout::kChannelsLast,
      {job.extent.images, job.shape.output_channels, job.extent.output.y, job.extent.output.x});
}

}  // namespace vulkite
