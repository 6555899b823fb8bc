#include "passes/projections.h"

namespace vulkite {

// SkipSimplifiedLayerNormalization(r, Projection(x)) -> RMSNormalization(Projection(x, residual
// r)). The sum stays in fp32, as it does within that operator: residuals outgrow fp16.
std::vector<OnnxNode> fuse_projection_residual(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "SkipSimplifiedLayerNormalization" || root.has_input(3)) return {};
  for (const size_t side : {1, 0}) {
    const OnnxNode* projection = plain_projection(editor, root.inputs[side]);
    if (projection == nullptr || !editor.has_one_reader(root.inputs[side])) continue;
    OnnxNode fused = *projection;
    fused.name = root.name;
    fused.inputs[ProjectionInput::kResidual] = root.inputs[1 - side];
    OnnxValue& sum = fused.outputs[0] = root.outputs[0].part(1, root.outputs[0].rank());
    sum.type = ElementType::kFloat32;
    std::vector nodes{fused};
    if (root.has_output(3)) {
      const OnnxValue& given = root.outputs[3];
      nodes.push_back(root.step("Cast", {sum}, given, {{"to", static_cast<int64_t>(given.type)}}));
    }
    nodes.push_back(
        root.step("RMSNormalization", {sum, root.inputs[2]}, root.outputs[0],
                  {{"axis", int64_t{-1}}, {"epsilon", root.attribute("epsilon", 1e-12F)}}));
    return nodes;
  }
  return {};
}

}  // namespace vulkite
