#include <algorithm>

#include "base/elements.h"
#include "passes/projections.h"

namespace vulkite {

// Gather(table) -> Gather(Reshape(a projection's weights)), where the bytes are the same. A model
// with tied embeddings says so, and ONNX Runtime's folding of constants then makes a second copy.
std::vector<OnnxNode> share_tied_table(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "Gather" && root.op_type != "GatherBlockQuantized") return {};
  const OnnxValue& table = root.inputs[0];
  if (!table.constant || !table.shape) return {};
  for (const OnnxNode& node : editor.graph().nodes) {
    if (!is_projection(node)) continue;
    const OnnxValue& weights = node.inputs[ProjectionInput::kCodes];
    if (weights.name == table.name || weights.type != table.type || !weights.constant ||
        !std::ranges::equal(*weights.constant, *table.constant)) {
      continue;
    }
    const OnnxValue shape = editor.add_constant(
        {.name = root.outputs[0].part(-2, 1).name, .type = ElementType::kInt64},
        {std::ssize(*table.shape)}, pack_elements(ElementType::kInt64, *table.shape));
    OnnxNode gather = root;
    gather.inputs[0] = {
        .name = root.outputs[0].part(-3, {}).name, .type = table.type, .shape = table.shape};
    return {root.step("Reshape", {weights, shape}, gather.inputs[0]), gather};
  }
  return {};
}

}  // namespace vulkite
