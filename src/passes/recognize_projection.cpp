#include <algorithm>
#include <cstring>

#include "base/arithmetic.h"
#include "base/parallel.h"
#include "kernels/language/projection.h"
#include "ops/op_def.h"
#include "passes/projections.h"

namespace vulkite {
namespace {

std::vector<std::byte> transposed_halves(std::span<const std::byte> matrix, size_t rows,
                                         size_t columns) {
  constexpr size_t kBandColumns = 32;  // a line of the cache
  std::vector<std::byte> result(matrix.size());
  run_in_parallel(ceil_div(columns, kBandColumns), [&](size_t band) {
    const size_t end = std::min(columns, (band + 1) * kBandColumns);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t column = band * kBandColumns; column < end; ++column) {
        std::memcpy(&result[2 * (column * rows + row)], &matrix[2 * (row * columns + column)], 2);
      }
    }
  });
  return result;
}

bool has_cache(const OnnxGraph& graph) {
  return std::ranges::any_of(graph.nodes, [](const OnnxNode& node) {
    return node.op_type == "CachedAttention" || node.op_type == "GroupQueryAttention";
  });
}

}  // namespace

bool is_projection(const OnnxNode& node) {
  return node.domain == kOwnDomain && node.op_type == "Projection";
}

const OnnxNode* plain_projection(const OnnxEditor& editor, const OnnxValue& value) {
  const OnnxNode* node = editor.source(value);
  const bool is_plain = node != nullptr && is_projection(*node) &&
                        !node->attributes.contains("gate") &&
                        !node->has_input(ProjectionInput::kResidual);
  return is_plain ? node : nullptr;
}

// MatMulNBits -> Projection. So does a MatMul by constant halves in a model that keeps a cache,
// since that mostly runs on one token, which wants each column's weights together.
std::vector<OnnxNode> recognize_projection(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "MatMulNBits" && root.op_type != "MatMul") return {};
  const OnnxValue& weights = root.inputs[ProjectionInput::kCodes];
  if (!weights.constant || weights.constant->empty()) return {};
  OnnxNode projection = root;
  projection.domain = kOwnDomain;
  projection.op_type = "Projection";
  projection.inputs.resize(ProjectionInput::kCount);
  if (root.op_type == "MatMulNBits") return {projection};

  const Sizes shape = weights.shape.value_or(Sizes{});
  if (weights.type != ElementType::kFloat16 || shape.size() != 2 || shape[0] % 8 != 0 ||
      !has_cache(editor.graph())) {
    return {};
  }
  projection.attributes = {{"K", shape[0]},
                           {"N", shape[1]},
                           {"bits", WeightRows::kHalfBits},
                           {"block_size", int64_t{8}}};
  projection.inputs[ProjectionInput::kCodes] =
      editor.add_constant(root.outputs[0].part(-2, 2), {shape[1], shape[0]},
                          transposed_halves(*weights.constant, shape[0], shape[1]));
  return {projection};
}

}  // namespace vulkite
