#include "passes/token_roles.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "ops/cache_step.h"
#include "passes/mask_patterns.h"

namespace vulkite {
namespace {

constexpr auto kElementwiseTypes =
    std::to_array<std::string_view>({"Add",
                                     "BiasGelu",
                                     "Cast",
                                     "Clip",
                                     "Div",
                                     "Erf",
                                     "FastGelu",
                                     "Gelu",
                                     "Identity",
                                     "Mul",
                                     "Pow",
                                     "QuickGelu",
                                     "Relu",
                                     "Sigmoid",
                                     "SkipLayerNormalization",
                                     "SkipSimplifiedLayerNormalization",
                                     "Sqrt",
                                     "Sub",
                                     "Swish",
                                     "Tanh",
                                     "Where"});
constexpr auto kLastAxisTypes = std::to_array<std::string_view>(
    {"LayerNormalization", "RMSNormalization", "SimplifiedLayerNormalization", "Split"});

bool is_constant_row(const OnnxValue& value) {
  return !value.exists() || (value.constant && value.rank() <= 1U);
}

// Whether each row of the first input gives a row of each output, by itself.
bool works_on_rows(const OnnxNode& node) {
  const std::span others = std::span(node.inputs).subspan(1);
  if (node.op_type == "MatMulNBits") {
    return std::ranges::all_of(
        others, [](const OnnxValue& value) { return !value.exists() || value.constant; });
  }
  if (node.op_type == "MatMul") return others[0].constant && others[0].rank() == 2;
  if (!std::ranges::all_of(others, is_constant_row)) return false;
  if (node.op_type == "Slice") {
    return node.has_input(3) && integers_of(node.inputs[3]) == std::vector<int64_t>{-1};
  }
  const auto axis = node.attribute<int64_t>("axis", node.op_type == "Split" ? 0 : -1);
  return std::ranges::contains(kLastAxisTypes, node.op_type) && (axis == -1 || axis == 2);
}

bool looks_up_rows(const OnnxNode& node) {
  const bool gathers = node.op_type == "Gather" || node.op_type == "GatherBlockQuantized";
  return gathers && node.inputs[0].rank() == 2 && node.attribute<int64_t>("axis", 0) == 0 &&
         node.attribute<int64_t>("gather_axis", 0) == 0;
}

}  // namespace

TokenRoles::TokenRoles(const OnnxEditor& editor) : editor_(editor) {
  // The first walk finds the inputs, and the second knows them from its start.
  walk();
  walk();
}

void TokenRoles::walk() {
  for (const OnnxNode& node : editor_.graph().nodes) {
    if (node.inputs.empty()) continue;
    const Known known = of_node(node);
    // Attention's other outputs are its caches.
    const size_t count = node.op_type == "GroupQueryAttention" ? 1 : node.outputs.size();
    for (const OnnxValue& output : std::span(node.outputs).first(count)) {
      if (output.exists()) known_[output.name] = known;
    }
    if (std::ranges::all_of(node.inputs, [&](const OnnxValue& x) { return is_table(x); })) continue;
    for (const OnnxValue& output : node.outputs) {
      if (output.exists()) made_from_tokens_.insert(output.name);
    }
  }
}

TokenRole TokenRoles::role(const std::string& value) const {
  const Known known = find({.name = value});
  return known.whole_width == 0 ? known.role : TokenRole::kOther;
}

TokenRoles::Known TokenRoles::find(const OnnxValue& value) const {
  const auto found = known_.find(value.name);
  return found == known_.end() ? Known{} : found->second;
}

// An input counts as tokens where an operator that takes nothing else reads it.
TokenRoles::Known TokenRoles::find_or_admit(const OnnxValue& value, size_t rank) {
  if (editor_.source(value) != nullptr) return rank == 3 ? find(value) : Known{};
  if (value.constant || value.rank() != rank) return {};
  if (!std::ranges::contains(inputs_, value.name)) inputs_.push_back(value.name);
  Known known{.role = TokenRole::kEach, .origin = value.name};
  if (rank == 3) known_[value.name] = known;
  return known;
}

// Whether no token goes into it.
bool TokenRoles::is_table(const OnnxValue& value) const {
  return !std::ranges::contains(inputs_, value.name) && !made_from_tokens_.contains(value.name);
}

TokenRoles::Known TokenRoles::of_node(const OnnxNode& node) {
  if (node.op_type == "GroupQueryAttention") return of_attention(node);
  if (looks_up_rows(node) && is_table(node.inputs[0])) return find_or_admit(node.inputs[1], 2);
  if (works_on_rows(node)) {
    const Known x = find_or_admit(node.inputs[0], 3);
    return x.whole_width == 0 || node.op_type.ends_with("Normalization") ? x : Known{};
  }
  if (std::ranges::contains(kElementwiseTypes, node.op_type)) return of_elementwise(node);
  if (node.op_type == "Reshape") return of_reshape(node);
  if (role(node.inputs[0].name) != TokenRole::kEach) return {};
  if (node.op_type == "RotaryEmbedding" && !node.domain.empty() && is_table(node.inputs[2]) &&
      is_table(node.inputs[3]) && find_or_admit(node.inputs[1], 2).role == TokenRole::kEach) {
    return find(node.inputs[0]);
  }
  if (find_last_token_choice(editor_, node)) return {TokenRole::kLast, origin(node.inputs[0].name)};
  return {};
}

TokenRoles::Known TokenRoles::of_attention(const OnnxNode& node) {
  for (size_t index = 0; index < 3; ++index) {
    if (!node.has_input(index)) continue;
    find_or_admit(node.inputs[index], 3);
    if (role(node.inputs[index].name) != TokenRole::kEach) return {};
  }
  for (const OnnxValue& input : node.inputs | std::views::drop(GroupedInput::kCosines)) {
    if (!is_table(input)) return {};
  }
  return find(node.inputs[0]);
}

TokenRoles::Known TokenRoles::of_elementwise(const OnnxNode& node) const {
  std::optional<Known> result;
  for (const OnnxValue& input : node.inputs) {
    if (is_constant_row(input)) continue;
    const Known known = find(input);
    if (result && (known.role != result->role || known.origin != result->origin ||
                   known.whole_width != 0 || result->whole_width != 0)) {
      return {};
    }
    result = known;
  }
  return result.value_or(Known{});
}

// Only to heads as rows and back, for a norm of each.
TokenRoles::Known TokenRoles::of_reshape(const OnnxNode& node) const {
  Known known = find(node.inputs[0]);
  const auto target = integers_of(node.inputs[1]).value_or(std::vector<int64_t>{});
  const auto sizes = node.inputs[0].shape.value_or(std::vector<int64_t>{});
  if (target.size() != 3 || target[0] != 0 || target[1] != -1 || sizes.size() != 3) return {};
  if (known.whole_width == 0) {
    known.whole_width = sizes[2];
    return sizes[2] > 0 && target[2] > 0 && sizes[2] % target[2] == 0 ? known : Known{};
  }
  return std::exchange(known.whole_width, 0) == target[2] ? known : Known{};
}

}  // namespace vulkite
