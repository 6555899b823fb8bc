#include "kernels/inverted_residual.h"

#include "base/arithmetic.h"
#include "kernels/block_variant.h"

namespace vulkite {
namespace {

constexpr uint32_t kBlockFp32[] = {
#include "inverted_residual_fp32.spv.inc"
};
constexpr uint32_t kBlockFp16[] = {
#include "inverted_residual_fp16.spv.inc"
};
constexpr uint32_t kBlockMatrix[] = {
#include "inverted_residual_matrix.spv.inc"
};
constexpr std::string_view kBlockName = "inverted_residual";
constexpr TieredShader kBlockShaders{
    {kBlockName, kBlockFp32}, {kBlockName, kBlockFp16}, {kBlockName, kBlockMatrix, true}};

void add_fused(Program& program, const BlockJob& job, const Candidate<BlockVariant>& chosen,
               const Tensor& input, const Tensor& output) {
  const BlockVariant& variant = chosen.variant;
  const ConvJob& filter = job.filter;
  const ConvJob& last = job.last(variant.projects);
  const Fragment fragment = Fragment::choose(program.abilities(), input.type);
  const auto start = [&](const ConvJob& stage) {
    return stage.weights.offset_bytes - job.expand.weights.offset_bytes;
  };

  // Seen from outside: the expansion's window on the input, and the last stage's output.
  ConvJob whole = job.expand;
  whole.shape.output_channels = last.shape.output_channels;
  whole.extent.output = last.extent.output;
  whole.weights.size_bytes = start(last) + last.weights.size_bytes;
  whole.epilogue = variant.projects ? last.epilogue : Chain{};
  whole.operand = last.operand;
  Dispatch dispatch = conv_dispatch(fragment.shader(kBlockShaders), variant.teams * fragment.lanes,
                                    whole, input, output);

  set_product(dispatch, job.expand, fragment, variant.projection, variant.scratch_quads);
  set_chain(dispatch, 44, job.expand.epilogue);
  set_chain(dispatch, 62, filter.epilogue);
  dispatch.set_constants(
      80, {filter.shape.output_channels, filter.shape.kernel.y, filter.shape.kernel.x,
           filter.shape.stride.x, start(filter) / 16, start(last) / 16, variant.projects,
           variant.tile.y, variant.tile.x, variant.strip.y, variant.strip.x, variant.chunk,
           variant.expand_ways_n, variant.prefetch});
  dispatch.add_parameters({filter.extent.input.x, filter.extent.input.y,
                           filter.extent.padding_before.x, filter.extent.padding_before.y});
  dispatch.add_divisor(ceil_div(filter.extent.output.x, variant.tile.x));
  dispatch.add_divisor(ceil_div(filter.extent.output.y, variant.tile.y));
  dispatch.workload = chosen.workload;
  dispatch.workload.workgroups = variant.count_workgroups(job, filter.extent);
  dispatch.workload.flops =
      job.expand.flops() + filter.flops() + (variant.projects ? last.flops() : 0);
  dispatch.variant = variant.describe(fragment);
  program.add(std::move(dispatch));
}

// The candidate with no teams stands for running every stage on its own.
Candidate<BlockVariant> choose(const Program& program, const BlockJob& job) {
  const double projecting = job.project ? estimate_conv_microseconds(program, *job.project) : 0;
  auto candidates = block_candidates(program.abilities(), job, false);
  candidates.push_back({.variant = {.teams = 0},
                        .microseconds = estimate_conv_microseconds(program, job.expand) +
                                        estimate_conv_microseconds(program, job.filter)});
  for (auto& candidate : candidates) candidate.microseconds += projecting;
  if (job.project) {
    std::ranges::copy(block_candidates(program.abilities(), job, true),
                      std::back_inserter(candidates));
  }
  return pick(std::move(candidates), program.variant_rank());
}

}  // namespace

bool can_filter_in_block(const ConvShape& shape) {
  return shape.groups > 1 && shape.group_inputs() == 1 && shape.group_outputs() == 1 &&
         shape.dilation.area() == 1 && shape.stride.x == shape.stride.y && shape.stride.x <= 2 &&
         shape.kernel.y <= 5 && shape.kernel.x <= 5;
}

void add_block(Program& program, const BlockJob& job, const Tensor& input, const Tensor& output) {
  Choices::Key key{"block", {program.variant_rank()}};
  job.expand.add_facts(key.facts);
  job.filter.add_facts(key.facts);
  if (job.project) job.project->add_facts(key.facts);
  const auto chosen =
      program.choices().recall(std::move(key), [&] { return choose(program, job); });
  if (chosen.variant.projects) {
    add_fused(program, job, chosen, input, output);
    return;
  }
  const Tensor filtered = job.project ? add_conv_result(program, job.filter) : output;
  if (chosen.variant.teams > 0) {
    add_fused(program, job, chosen, input, filtered);
  } else {
    const Tensor hidden = add_conv_result(program, job.expand);
    add_conv(program, job.expand, input, hidden);
    add_conv(program, job.filter, hidden, filtered);
  }
  if (job.project) add_conv(program, *job.project, filtered, output);
}

}  // namespace vulkite
