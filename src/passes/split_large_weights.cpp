#include <algorithm>

#include "base/arithmetic.h"
#include "passes/onnx_editor.h"

namespace vulkite {
namespace {

// The bytes from `first` to `first + count` of each line of a matrix.
std::vector<std::byte> cut_lines(std::span<const std::byte> matrix, size_t line_bytes, size_t first,
                                 size_t count) {
  std::vector<std::byte> bytes;
  bytes.reserve(matrix.size() / line_bytes * count);
  for (size_t start = first; start < matrix.size(); start += line_bytes) {
    const auto part = matrix.subspan(start, count);
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  return bytes;
}

}  // namespace

// x W + c -> Concat(x times some of W's columns, ...) + c, where a kernel cannot bind all of W.
// Vulkan promises 128 MiB, which a language model's last layer exceeds.
std::vector<OnnxNode> split_large_weights(OnnxEditor& editor, const OnnxNode& root) {
  constexpr int64_t kPacking = 16;  // rows and columns are padded to this, and a bias is added
  if (root.op_type != "MatMul" && root.op_type != "Gemm") return {};
  const OnnxValue& weights = root.inputs[1];
  if (!weights.constant || weights.constant->empty() || !weights.shape || weights.rank() != 2 ||
      root.attribute("beta", 1.0F) != 1) {
    return {};
  }
  const bool transposed = root.attribute<int64_t>("transB", 0) != 0;
  const int64_t rows = (*weights.shape)[transposed ? 1 : 0];
  const int64_t columns = (*weights.shape)[transposed ? 0 : 1];
  const auto element = static_cast<int64_t>(element_bytes(weights.type));
  const int64_t fitting = static_cast<int64_t>(editor.max_tensor_bytes()) /
                          (round_up(rows, kPacking) * element + kPacking);
  const int64_t most = fitting / kPacking * kPacking;
  if (columns <= most || most == 0) return {};

  const OnnxValue& y = root.outputs[0];
  const OnnxValue product = y.part(-1, y.rank());  // recognize_linear counts up from 0
  const int64_t column_bytes = transposed ? rows * element : element;
  std::vector<OnnxNode> nodes;
  std::vector<OnnxValue> parts;
  for (int64_t first = 0; first < columns; first += most) {
    const int64_t count = std::min(most, columns - first);
    const OnnxValue part = product.part(static_cast<int>(parts.size()), y.rank());
    const OnnxValue some = editor.add_constant(
        part.part(0, 2), transposed ? std::vector{count, rows} : std::vector{rows, count},
        cut_lines(*weights.constant, columns * column_bytes, first * column_bytes,
                  count * column_bytes));
    nodes.push_back(root.step(root.op_type, {root.inputs[0], some}, part, root.attributes));
    parts.push_back(part);
  }
  nodes.push_back(
      root.step("Concat", parts, root.has_input(2) ? product : y, {{"axis", int64_t{-1}}}));
  if (root.has_input(2)) nodes.push_back(root.step("Add", {product, root.inputs[2]}, y));
  return nodes;
}

}  // namespace vulkite
