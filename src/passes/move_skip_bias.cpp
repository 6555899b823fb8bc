#include "passes/onnx_editor.h"

namespace vulkite {

// SkipLayerNormalization(MatMul(x, W), skip, bias) -> SkipLayerNormalization(MatMul(x, W) + bias,
// skip). The product adds a bias for nothing, and the norm's kernel has no binding left for one.
std::vector<OnnxNode> move_skip_bias(OnnxEditor& editor, const OnnxNode& root) {
  const bool centres = root.op_type == "SkipLayerNormalization";
  if (!centres && root.op_type != "SkipSimplifiedLayerNormalization") return {};
  const size_t place = centres ? 4 : 3;
  if (!root.has_input(place) || !root.inputs[place].constant) return {};
  const OnnxValue& bias = root.inputs[place];
  for (size_t side = 0; side < 2; ++side) {
    const OnnxValue& product = root.inputs[side];
    const OnnxNode* matmul = editor.producer(product, "MatMul");
    if (matmul == nullptr || !editor.has_one_reader(product)) continue;
    const OnnxValue& weights = matmul->inputs[1];
    if (!weights.constant || !weights.shape || weights.rank() != 2 ||
        bias.shape != std::vector{weights.shape->back()}) {
      continue;
    }
    OnnxNode norm = root;
    norm.inputs[side] = root.outputs[0].part(0, product.rank());
    norm.inputs[place] = {};
    return {root.step("Add", {product, bias}, norm.inputs[side]), norm};
  }
  return {};
}

}  // namespace vulkite
