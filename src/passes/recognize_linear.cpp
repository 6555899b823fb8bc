#include <algorithm>

#include "base/elements.h"
#include "passes/onnx_editor.h"

namespace vulkite {

// Reshape(Gemm(x, W, b)) -> MatMul(Reshape(x), W) + b, where the last axis stays. ONNX Runtime
// turns a MatMul of several axes into the former, which parts the product from its epilogue.
std::vector<OnnxNode> recognize_linear(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "Reshape") return {};
  const OnnxNode* gemm = editor.producer(root.inputs[0], "Gemm");
  auto target = integers_of(root.inputs[1]);
  if (gemm == nullptr || !target || !editor.has_one_reader(root.inputs[0]) ||
      gemm->attribute<int64_t>("transA", 0) != 0 || gemm->attribute<int64_t>("transB", 0) != 0 ||
      gemm->attribute("alpha", 1.0F) != 1 || gemm->attribute("beta", 1.0F) != 1) {
    return {};
  }
  const OnnxValue& weights = gemm->inputs[1];
  const auto sizes = weights.shape.value_or(std::vector<int64_t>{});
  if (!weights.constant || sizes.size() != 2 || sizes[0] < 1 || target->size() < 3 ||
      target->back() != sizes[1] || std::ranges::contains(*target, 0) ||
      (gemm->has_input(2) &&
       (!gemm->inputs[2].constant || gemm->inputs[2].shape != std::vector{sizes[1]}))) {
    return {};
  }

  const OnnxValue& y = root.outputs[0];
  const OnnxValue rows = y.part(0, target->size());
  const OnnxValue product = gemm->has_input(2) ? y.part(1, target->size()) : y;
  target->back() = sizes[0];
  const OnnxValue shape =
      editor.add_constant({.name = y.part(2, 1).name, .type = ElementType::kInt64},
                          {std::ssize(*target)}, pack_elements(ElementType::kInt64, *target));
  std::vector nodes{root.step("Reshape", {gemm->inputs[0], shape}, rows),
                    root.step("MatMul", {rows, weights}, product)};
  if (gemm->has_input(2)) nodes.push_back(root.step("Add", {product, gemm->inputs[2]}, y));
  return nodes;
}

}  // namespace vulkite
