#include "passes/onnx_editor.h"

#include <algorithm>
#include <ranges>

#include "base/elements.h"
#include "graph/constant.h"

namespace vulkite {

OnnxEditor::OnnxEditor(OnnxGraph graph, uint64_t max_tensor_bytes)
    : graph_(std::move(graph)), max_tensor_bytes_(max_tensor_bytes) {
  index();
}

void OnnxEditor::index() {
  producers_.clear();
  readers_.clear();
  for (const std::string& output : graph_.outputs) ++readers_[output];
  for (const OnnxNode& node : graph_.nodes) {
    for (const OnnxValue& input : node.inputs) ++readers_[input.name];
    for (const OnnxValue& output : node.outputs) {
      if (output.exists()) producers_[output.name] = &node;
    }
  }
}

void OnnxEditor::apply(Rule rule) {
  std::vector<std::vector<OnnxNode>> replacements;
  replacements.reserve(graph_.nodes.size());
  for (const OnnxNode& node : graph_.nodes) {
    replacements.push_back(rule(*this, node));
  }

  // From the end, so that a node's readers are settled first. One that is dropped passes its name
  // to the node that made it needless.
  std::deque<OnnxNode> kept;
  std::unordered_map<std::string, OnnxNode*> heirs;
  for (size_t place = graph_.nodes.size(); place-- > 0;) {
    OnnxNode& node = graph_.nodes[place];
    const auto heir = heirs.find(node.outputs[0].name);
    const bool dropped =
        heir != heirs.end() && std::ranges::all_of(node.outputs, [&](const OnnxValue& output) {
          return !output.exists() || readers_[output.name] == 0;
        });
    if (!dropped && replacements[place].empty()) {
      kept.push_front(std::move(node));
      continue;
    }
    if (dropped) {
      if (!node.name.empty()) heir->second->name.insert(0, node.name + " + ");
    } else {
      for (OnnxNode& added : std::views::reverse(replacements[place])) {
        for (const OnnxValue& input : added.inputs) ++readers_[input.name];
        kept.push_front(std::move(added));
      }
    }
    OnnxNode* successor = dropped ? heir->second : &kept[replacements[place].size() - 1];
    for (const OnnxValue& input : node.inputs) {
      --readers_[input.name];
      heirs[input.name] = successor;
    }
  }
  graph_.nodes.assign(std::make_move_iterator(kept.begin()), std::make_move_iterator(kept.end()));
  index();
}

const OnnxNode* OnnxEditor::source(const OnnxValue& value) const {
  const auto found = producers_.find(value.name);
  return found == producers_.end() ? nullptr : found->second;
}

const OnnxNode* OnnxEditor::producer(const OnnxValue& value, std::string_view op_type) const {
  const OnnxNode* node = source(value);
  const bool matches = node != nullptr && node->domain.empty() && node->op_type == op_type &&
                       node->outputs[0].name == value.name;
  return matches ? node : nullptr;
}

OnnxValue OnnxEditor::add_constant(OnnxValue value, std::vector<int64_t> shape,
                                   std::vector<std::byte> bytes) {
  value.shape = std::move(shape);
  value.constant = constants_.emplace_back(std::move(bytes));
  return value;
}

std::optional<float> scalar_of(const OnnxValue& value) {
  if (!value.constant || !is_float(value.type) || !value.shape || value.shape->size() > 1)
    return {};
  const Constant constant{value.type, *value.constant};
  return constant.size() == 1 ? std::optional(constant.real(0)) : std::nullopt;
}

std::optional<std::vector<int64_t>> integers_of(const OnnxValue& value) {
  if (!value.constant || value.type != ElementType::kInt64) return {};
  return unpack_elements(value.type, *value.constant);
}

std::optional<WithScalar> with_scalar(const OnnxEditor& editor, const OnnxValue& value,
                                      std::string_view op_type) {
  const OnnxNode* node = editor.producer(value, op_type);
  if (node == nullptr) return {};
  const OnnxValue& first = node->inputs[0];
  const OnnxValue& second = node->inputs[1];
  if (const auto scalar = scalar_of(second)) return WithScalar{&first, *scalar};
  const auto scalar = scalar_of(first);
  if (scalar && (op_type == "Add" || op_type == "Mul")) return WithScalar{&second, *scalar};
  return {};
}

std::optional<WithScalar> with_factor(const OnnxEditor& editor, const OnnxValue& value) {
  if (const auto quotient = with_scalar(editor, value, "Div")) {
    return WithScalar{quotient->operand, 1 / quotient->scalar};
  }
  return with_scalar(editor, value, "Mul");
}

}  // namespace vulkite
