#include <array>

#include "passes/projections.h"

namespace vulkite {
namespace {

struct Gate {
  const OnnxValue* input;
  std::map<std::string, OnnxAttribute> attributes;
};

std::optional<Gate> find_gate(const OnnxEditor& editor, const OnnxValue& value) {
  for (const std::string op_type : {"Swish", "Gelu"}) {
    if (const OnnxNode* node = editor.producer(value, op_type)) {
      Gate gate{node->inputs.data(), node->attributes};
      gate.attributes["gate"] = op_type;
      return gate;
    }
  }
  const OnnxNode* product = editor.producer(value, "Mul");
  for (size_t side = 0; product != nullptr && side < 2; ++side) {
    const OnnxNode* sigmoid = editor.producer(product->inputs[side], "Sigmoid");
    if (sigmoid != nullptr && sigmoid->inputs[0].name == product->inputs[1 - side].name) {
      return Gate{sigmoid->inputs.data(), {{"gate", std::string("Swish")}}};
    }
  }
  return {};
}

// The projection whose halves these are.
std::optional<OnnxNode> split_projection(const OnnxEditor& editor, const OnnxValue& first,
                                         const OnnxValue& second) {
  const OnnxNode* split = editor.producer(first, "Split");
  if (split == nullptr || split->outputs.size() != 2 || split->outputs[1].name != second.name ||
      split->attribute<int64_t>("axis", 0) != -1 || split->attributes.contains("split")) {
    return {};
  }
  const OnnxNode* whole = plain_projection(editor, split->inputs[0]);
  if (whole == nullptr) return {};
  const auto columns = whole->attribute<int64_t>("N", 0);
  const std::vector halves(2, columns / 2);
  if (columns % 2 != 0 || (split->has_input(1) && integers_of(split->inputs[1]) != halves)) {
    return {};
  }
  return *whole;
}

// One projection with the rows of two that are alike.
std::optional<OnnxNode> joined_projection(OnnxEditor& editor, const OnnxValue& first,
                                          const OnnxValue& second, const OnnxValue& result) {
  const OnnxNode* a = plain_projection(editor, first);
  const OnnxNode* b = plain_projection(editor, second);
  if (a == nullptr || b == nullptr || a->inputs[0].name != b->inputs[0].name) return {};
  for (const char* name : {"K", "N", "bits", "block_size"}) {
    if (a->attribute<int64_t>(name, 0) != b->attribute<int64_t>(name, 0)) return {};
  }
  OnnxNode joined = *a;
  joined.attributes["N"] = 2 * a->attribute<int64_t>("N", 0);
  for (size_t index = ProjectionInput::kCodes; index <= ProjectionInput::kBias; ++index) {
    const OnnxValue& top = a->inputs[index];
    const OnnxValue& bottom = b->inputs[index];
    if (!top.exists() && !bottom.exists()) continue;
    if (!top.constant || !bottom.constant || top.type != bottom.type ||
        top.constant->size() != bottom.constant->size()) {
      return {};
    }
    std::vector bytes(top.constant->begin(), top.constant->end());
    bytes.insert(bytes.end(), bottom.constant->begin(), bottom.constant->end());
    const auto count = static_cast<int64_t>(bytes.size() / element_bytes(top.type));
    joined.inputs[index] = editor.add_constant(
        {.name = result.part(static_cast<int>(index), 1).name, .type = top.type}, {count},
        std::move(bytes));
  }
  return joined;
}

}  // namespace

// activation(Projection(x)) * Projection(x) -> one Projection with a gate, which stores neither.
std::vector<OnnxNode> fuse_projection_gate(OnnxEditor& editor, const OnnxNode& root) {
  if (root.op_type != "Mul") return {};
  for (size_t side = 0; side < 2; ++side) {
    auto gate = find_gate(editor, root.inputs[side]);
    const OnnxValue& gated = root.inputs[1 - side];
    if (!gate || !editor.has_one_reader(root.inputs[side]) || !editor.has_one_reader(gated)) {
      continue;
    }
    auto fused = split_projection(editor, *gate->input, gated);
    if (!fused) fused = joined_projection(editor, *gate->input, gated, root.outputs[0]);
    if (!fused) continue;
    fused->name = root.name;
    fused->attributes.merge(gate->attributes);
    fused->outputs = root.outputs;
    return {*fused};
  }
  return {};
}

}  // namespace vulkite
