#include "kernels/reduce.h"

#include <fmt/format.h>

#include <array>

#include "base/arithmetic.h"
#include "kernels/elementwise.h"

namespace vulkite {
namespace {

constexpr uint32_t kReduceSpirv[] = {
#include "reduce.spv.inc"
};
constexpr Shader kReduceShader{.name = "reduce", .spirv = kReduceSpirv};

enum class Kind : uint8_t { kSum, kMax, kSoftmaxStatistics };

struct Pass {
  Kind kind = Kind::kSum;
  ReducedView view;
  int64_t slices = 1;
  float scale = 1;
  int64_t second_output_quad = 0;
};

// A second pass costs a dispatch, about as long as a thread takes over this many rows.
constexpr int64_t kRowsWorthASecondPass = 48;
constexpr int64_t kSlicedRowsPerThread = 8;

// How many quads of output a workgroup takes. There are few choices, to keep pipelines few.
int64_t choose_columns(ReducedView view, int64_t threads) {
  if (view.rows <= 8) return threads;
  if (view.inner < 16) return view.rows <= 128 ? threads / 16 : 1;
  return view.rows <= 128 ? threads / 16 : 4;
}

void add_pass(Program& program, const Pass& pass, const Tensor& input, const Tensor& output) {
  const ReducedView view = pass.view;
  const int64_t threads = program.threads_up_to(256);
  const int64_t slice_rows = ceil_div(view.rows, pass.slices);
  const int64_t columns = choose_columns(view, threads);
  const int64_t elements = view.outer * pass.slices * view.inner;

  Dispatch dispatch(kReduceShader, threads, output, input);
  dispatch.set_constants(3, {static_cast<uint32_t>(pass.kind), columns, view.inner % 4 == 0});
  dispatch.add_parameters({elements, view.rows, view.inner, pass.slices, slice_rows, pass.scale,
                           pass.second_output_quad});
  dispatch.workload.workgroups = static_cast<double>(ceil_div(elements, 4 * columns));
  dispatch.variant = fmt::format("{} columns, {} slices", columns, pass.slices);
  program.add(std::move(dispatch));
}

// More than one where a few workgroups would otherwise walk long rows on an idle device.
int64_t choose_slices(const Program& program, ReducedView view) {
  const int64_t threads = program.threads_up_to(256);
  const int64_t columns = choose_columns(view, threads);
  const int64_t rows_per_thread = view.rows * columns / threads;
  if (view.inner % 4 != 0 || rows_per_thread < kRowsWorthASecondPass) return 1;
  const int64_t workgroups = ceil_div(view.outer * view.inner, 4 * columns);
  const int64_t slices =
      std::clamp<int64_t>(int64_t{4} * program.abilities().compute_units / workgroups, 1,
                          rows_per_thread / kSlicedRowsPerThread);
  return ceil_div(view.rows, ceil_div(view.rows, slices));  // so that none is empty
}

}  // namespace

void add_reduce(Program& program, Reduction reduction, ReducedView view, const Tensor& input,
                const Tensor& output) {
  Pass pass{.kind = reduction == Reduction::kMax ? Kind::kMax : Kind::kSum,
            .view = view,
            .slices = choose_slices(program, view)};
  if (reduction == Reduction::kMean) {
    pass.scale = 1 / static_cast<float>(std::max<int64_t>(view.rows, 1));
  }
  if (pass.slices == 1) {
    add_pass(program, pass, input, output);
    return;
  }
  const Tensor partials = program.add_tensor(ElementType::kFloat32, Layout::kRowMajor,
                                             {view.outer, pass.slices, view.inner});
  add_pass(program, pass, input, partials);
  view.rows = pass.slices;
  add_pass(program, {.kind = pass.kind, .view = view}, partials, output);
}

void add_softmax(Program& program, ReducedView view, const Tensor& input, const Tensor& output) {
  const auto part_elements = round_up<int64_t>(view.outer * view.inner, kTensorAlignmentBytes / 4);
  const Tensor statistics =
      program.add_tensor(ElementType::kFloat32, Layout::kRowMajor, {2, part_elements});
  add_pass(
      program,
      {.kind = Kind::kSoftmaxStatistics, .view = view, .second_output_quad = part_elements / 4},
      input, statistics);

  const auto viewed = [&](const Tensor& tensor) {
    return Tensor{
        .type = tensor.type, .shape = {view.outer, view.rows, view.inner}, .region = tensor.region};
  };
  const auto statistic = [&](uint64_t index) {
    const uint64_t part_bytes = statistics.region.size_bytes / 2;
    return broadcast({.shape = {view.outer, 1, view.inner},
                      .region = statistics.region.part(index * part_bytes, part_bytes)},
                     3);
  };
  const Chain normalise{{.op = Step::Op::kSubtract, .operand = Step::Operand::kFirstTensor},
                        {.op = Step::Op::kExp},
                        {.op = Step::Op::kDivide, .operand = Step::Operand::kSecondTensor}};
  add_elementwise(program, normalise,
                  std::array{broadcast(viewed(input), 3), statistic(0), statistic(1)},
                  viewed(output));
}

}  // namespace vulkite
