#include "passes/projections.h"

namespace vulkite {

// Projection(x) + constant row -> Projection(x, bias).
std::vector<OnnxNode> fuse_projection_bias(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "Add") return {};
  for (size_t side = 0; side < 2; ++side) {
    const OnnxNode* projection = plain_projection(editor, root.inputs[side]);
    const OnnxValue& bias = root.inputs[1 - side];
    if (projection == nullptr || projection->has_input(ProjectionInput::kBias) ||
        !editor.has_one_reader(root.inputs[side]) || !bias.constant ||
        bias.shape != std::vector{projection->attribute<int64_t>("N", 0)}) {
      continue;
    }
    OnnxNode fused = *projection;
    fused.name = root.name;
    fused.inputs[ProjectionInput::kBias] = bias;
    fused.outputs = root.outputs;
    return {fused};
  }
  return {};
}

}  // namespace vulkite
