#include "ops/call.h"
#include "passes/projections.h"

namespace vulkite {
namespace {

OnnxValue before_narrowing(const OnnxEditor& editor, const OnnxValue& value) {
  const OnnxNode* cast = editor.producer(value, "Cast");
  return cast != nullptr && cast->inputs[0].type == ElementType::kFloat32 ? cast->inputs[0] : value;
}

const OnnxNode* find_rms_norm(const OnnxEditor& editor, const OnnxValue& value, int64_t width) {
  for (const char* op_type : {"RMSNormalization", "SimplifiedLayerNormalization"}) {
    const OnnxNode* norm = editor.producer(value, op_type);
    if (norm != nullptr && norm->attribute<int64_t>("axis", -1) == -1 && norm->inputs[1].constant &&
        norm->inputs[1].shape == std::vector{width} && !norm->has_input(2) &&
        !norm->has_output(1) && !norm->attributes.contains(kAssumedRank)) {
      return norm;
    }
  }
  return nullptr;
}

}  // namespace

// Projection(RMSNormalization(x)) -> Projection(x, gain). A residual that an earlier projection
// gave in fp32 is read as that.
std::vector<OnnxNode> fuse_projection_norm(OnnxEditor& editor, const OnnxNode& root) {
  if (!is_projection(root)) return {};
  OnnxNode fused = root;
  OnnxValue& residual = fused.inputs[ProjectionInput::kResidual];
  const OnnxValue wide = before_narrowing(editor, residual);
  if (const OnnxNode* sum = editor.source(wide); sum != nullptr && is_projection(*sum)) {
    residual = wide;
  }
  if (const OnnxNode* norm = find_rms_norm(editor, before_narrowing(editor, root.inputs[0]),
                                           root.attribute<int64_t>("K", 0))) {
    fused.inputs[0] = norm->inputs[0];
    fused.inputs[ProjectionInput::kGain] = norm->inputs[1];
    fused.attributes["epsilon"] = norm->attribute("epsilon", 1e-5F);
  }
  return {fused};
}

}  // namespace vulkite
