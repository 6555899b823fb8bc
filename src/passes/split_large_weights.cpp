#include <algorithm>

#include "base/arithmetic.h"
#include "passes/onnx_editor.h"

namespace vulkite {

// MatMul(x, W) -> Concat(MatMul(x, some of W's columns), ...), where a kernel cannot bind all of W.
// Vulkan promises 128 MiB, which a language model's last layer exceeds.
std::vector<OnnxNode> split_large_weights(OnnxEditor& editor, const OnnxNode& root) {
  constexpr int64_t kPacking = 16;  // rows and columns are padded to this, and a bias is added
  if (root.op_type != "MatMul") return {};
  const OnnxValue& weights = root.inputs[1];
  if (!weights.constant || weights.constant->empty() || !weights.shape || weights.rank() != 2)
    return {};
  const int64_t rows = weights.shape->front();
  const int64_t columns = weights.shape->back();
  const auto element = static_cast<int64_t>(element_bytes(weights.type));
  const int64_t fitting = static_cast<int64_t>(editor.max_tensor_bytes()) /
                          (round_up(rows, kPacking) * element + kPacking);
  const int64_t most = fitting / kPacking * kPacking;
  if (columns <= most || most == 0) return {};

  const OnnxValue& y = root.outputs[0];
  std::vector<OnnxNode> nodes;
  std::vector<OnnxValue> parts;
  for (int64_t first = 0; first < columns; first += most) {
    const int64_t count = std::min(most, columns - first);
    std::vector<std::byte> bytes;
    bytes.reserve(rows * count * element);
    for (int64_t row = 0; row < rows; ++row) {
      const auto line =
          weights.constant->subspan((row * columns + first) * element, count * element);
      bytes.insert(bytes.end(), line.begin(), line.end());
    }
    const OnnxValue& part = parts.emplace_back(y.part(static_cast<int>(parts.size()), y.rank()));
    const OnnxValue some = editor.add_constant(part.part(0, 2), {rows, count}, std::move(bytes));
    nodes.push_back(root.step("MatMul", {root.inputs[0], some}, part));
  }
  nodes.push_back(root.step("Concat", parts, y, {{"axis", int64_t{-1}}}));
  return nodes;
}

}  // namespace vulkite
