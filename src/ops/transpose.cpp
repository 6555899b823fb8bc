#include "ops/transpose.h"

#include <array>
#include <numeric>
#include <ranges>

#include "kernels/elementwise.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

Sizes read_perm(const OnnxNode& node, size_t rank) {
  Sizes reversed(rank);
  std::ranges::iota(reversed | std::views::reverse, 0);
  Sizes perm = node.attribute("perm", reversed);
  require(std::ranges::is_permutation(perm, reversed), "perm is not an order of its {} axes", rank);
  return perm;
}

bool is_from_nhwc(const auto& perm) {
  return perm.size() > 2 && std::cmp_equal(perm[1], perm.size() - 1);
}

Value& import_transpose(Importer& importer) {
  Value& input = importer.tensor(0);
  const Sizes perm = read_perm(importer.node(), input.rank());
  if (input.producer != nullptr && input.producer->as<Routine>() != nullptr &&
      !is_from_nhwc(perm)) {
    decline("a routine's result needs only other strides");
  }
  return importer.add(Transpose({perm.begin(), perm.end()}), {&input});
}

Arrays transpose_array(const Call& call) {
  return {transpose(call[0], read_perm(call.node, call[0].rank()))};
}

constexpr auto kTransposeOps =
    std::to_array<OpDef>({{"Transpose", transpose_array, 1, import_transpose}});

}  // namespace

Fact Transpose::infer(std::span<const Fact> inputs) const {
  if (inputs[0].shape.size() != perm.size()) {
    fail(ErrorCode::kInvalidArgument, "the input {} should have {} axes", describe(inputs[0].shape),
         perm.size());
  }
  Shape shape;
  for (const size_t axis : perm) shape.push_back(inputs[0].shape[axis]);
  return {.shape = std::move(shape)};
}

// NHWC to NCHW leaves the bytes where they are, if the result is called channels-last.
Primitive::Layouts Transpose::choose_layouts(const Node& node) {
  if (is_identity()) return {.output = node.inputs[0]->layout};
  const bool from_nhwc = node.inputs[0]->layout == Layout::kRowMajor && is_from_nhwc(perm);
  return {.output = from_nhwc ? Layout::kChannelsLast : Layout::kRowMajor};
}

Tensor Transpose::lower(const Lowering& lowering) const {
  if (is_identity()) return lowering.alias_input();
  const Tensor& input = lowering.inputs[0];
  const StridedTensor original = broadcast(input, perm.size());
  StridedTensor permuted{.tensor = input};
  for (const size_t axis : perm) permuted.strides.push_back(original.strides[axis]);

  const Tensor wanted = lowering.describe_output();
  const int64_t elements = element_count(input.shape);
  if (input.padded_elements() == elements && wanted.padded_elements() == elements &&
      broadcast(wanted, perm.size()).strides == permuted.strides) {
    return lowering.alias_input();
  }
  Tensor output = lowering.add_output();
  add_elementwise(lowering.program, {}, std::array{permuted}, output);
  return output;
}

std::span<const OpDef> transpose_ops() { return kTransposeOps; }

}  // namespace vulkite
