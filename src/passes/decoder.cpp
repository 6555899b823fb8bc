#include "passes/decoder.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "ops/cache_step.h"
#include "ops/op_def.h"
#include "passes/mask_patterns.h"
#include "passes/token_roles.h"

namespace vulkite {
namespace {

bool is_grouped_attention(const OnnxNode& node) { return node.op_type == "GroupQueryAttention"; }

// No name from a model holds a zero byte.
OnnxValue supplied_input(const std::string& name, size_t rank) {
  return OnnxValue{.name = name, .type = ElementType::kInt32}.part(0, rank);
}

void drop_unread_nodes(OnnxGraph& graph, std::set<std::string>& read) {
  read.insert(graph.outputs.begin(), graph.outputs.end());
  std::vector<OnnxNode> kept;
  for (OnnxNode& node : std::views::reverse(graph.nodes)) {
    const auto is_read = [&](const OnnxValue& value) { return read.contains(value.name); };
    if (std::ranges::none_of(node.outputs, is_read)) continue;
    for (const OnnxValue& input : node.inputs) {
      if (input.exists()) read.insert(input.name);
    }
    kept.push_back(std::move(node));
  }
  std::ranges::reverse(kept);
  graph.nodes = std::move(kept);
}

class DecoderFinder {
 public:
  explicit DecoderFinder(const OnnxGraph& partition)
      : editor_(partition, 0), graph_(editor_.graph()), roles_(editor_) {}

  std::optional<Decoder> find(bool gives_new_rows) {
    const OnnxNode& first = *std::ranges::find_if(graph_.nodes, is_grouped_attention);
    if (!find_lengths(first)) return {};
    for (const OnnxNode& node : graph_.nodes) {
      if (is_grouped_attention(node) && !find_caches(node, first)) return {};
    }
    find_tokens(first);
    rewrite(gives_new_rows);
    return std::move(decoder_);
  }

 private:
  std::optional<size_t> input_number(const std::string& name) const {
    const auto found = std::ranges::find(graph_.inputs, name, &OnnxValue::name);
    if (found == graph_.inputs.end()) return {};
    return found - graph_.inputs.begin();
  }

  bool is_the_mask(const OnnxValue* value) const {
    return value != nullptr && decoder_.mask && input_number(value->name) == decoder_.mask;
  }

  bool find_lengths(const OnnxNode& node) {
    const OnnxValue& last_keys = node.inputs[GroupedInput::kLastKeys];
    const OnnxValue& total = node.inputs[GroupedInput::kTotal];
    if (const OnnxValue* mask = mask_of_last_keys(editor_, last_keys)) {
      decoder_.mask = input_number(mask->name);
      decoder_.total_is_width = is_the_mask(mask_of_width(editor_, total));
      return decoder_.total_is_width || is_the_mask(mask_of_greatest_sum(editor_, total));
    }
    decoder_.last_keys = input_number(last_keys.name).value_or(SIZE_MAX);
    decoder_.total = input_number(total.name).value_or(SIZE_MAX);
    return decoder_.last_keys != SIZE_MAX && decoder_.total != SIZE_MAX;
  }

  // Each goes from an input to an output, and nothing else reads it.
  bool find_caches(const OnnxNode& node, const OnnxNode& first) {
    if (roles_.role(node.outputs[0].name) != TokenRole::kEach ||
        roles_.origin(node.outputs[0].name) != roles_.origin(first.outputs[0].name)) {
      return false;
    }
    for (const size_t index : {GroupedInput::kLastKeys, GroupedInput::kTotal}) {
      if (node.inputs[index].name != first.inputs[index].name) return false;
    }
    for (size_t kind = 0; kind < 2; ++kind) {
      if (!node.has_output(1 + kind)) return false;
      const OnnxValue& past = node.inputs[GroupedInput::kPastKey + kind];
      const OnnxValue& present = node.outputs[1 + kind];
      const auto input = input_number(past.name);
      const auto output = std::ranges::find(graph_.outputs, present.name);
      if (!input || output == graph_.outputs.end() || !editor_.has_one_reader(past) ||
          !editor_.has_one_reader(present)) {
        return false;
      }
      decoder_.caches.push_back({*input, static_cast<size_t>(output - graph_.outputs.begin()),
                                 node.attribute<int64_t>("kv_num_heads", 0),
                                 evicting_window(node)});
    }
    return !rotates(node) ||
           (node.has_input(GroupedInput::kCosines) && node.has_input(GroupedInput::kSines));
  }

  static bool rotates(const OnnxNode& node) { return node.attribute<int64_t>("do_rotary", 0) != 0; }

  void find_tokens(const OnnxNode& first) {
    for (const std::string& name : roles_.inputs()) {
      std::vector<size_t>& inputs = decoder_.token_inputs;
      const bool leads = name == roles_.origin(first.outputs[0].name);
      inputs.insert(leads ? inputs.begin() : inputs.end(), input_number(name).value_or(0));
    }
    for (const std::string& name : graph_.outputs) decoder_.outputs.push_back(roles_.role(name));
    for (const OnnxNode& node : graph_.nodes) {
      const OnnxValue& y = node.outputs[0];
      if (!node.op_type.starts_with("MatMul") || roles_.role(y.name) != TokenRole::kEach) continue;
      const int64_t columns = node.attribute("N", node.inputs[1].shape.value_or(Sizes{0}).back());
      decoder_.widest_token_bytes = std::max(decoder_.widest_token_bytes,
                                             columns * static_cast<int64_t>(element_bytes(y.type)));
    }
  }

  // Layers that have the same tables share it.
  OnnxValue rotation_for(const OnnxNode& node) {
    const OnnxValue& cosines = node.inputs[GroupedInput::kCosines];
    const OnnxValue& sines = node.inputs[GroupedInput::kSines];
    OnnxValue rotation =
        OnnxValue{.name = cosines.name + '\0' + sines.name, .type = cosines.type}.part(0, 3);
    if (!rotations_.insert(rotation.name).second) return rotation;
    if (cosines.constant && cosines.shape && !cosines.shape->empty()) {
      decoder_.context = std::min(decoder_.context, cosines.shape->front());
    }
    decoder_.graph.nodes.push_back(node.step("Rotation", {cosines, sines, positions_}, rotation));
    decoder_.graph.nodes.back().domain = kOwnDomain;
    return rotation;
  }

  OnnxNode with_supplied_lengths(OnnxNode node, bool gives_new_rows) {
    const OnnxValue rotation = rotates(node) ? rotation_for(node) : OnnxValue{};
    node.domain = kOwnDomain;
    node.op_type = "CachedAttention";
    node.inputs.resize(GroupedInput::kKeyGain + 1);
    node.inputs[GroupedInput::kLengths] = lengths_;
    node.inputs[GroupedInput::kBounds] = bounds_;
    node.inputs[GroupedInput::kRotation] = rotation;
    node.inputs[GroupedInput::kSines] = {};
    node.outputs.resize(3);
    if (gives_new_rows) {
      node.outputs.push_back(node.outputs[1].part(0, 5));
      decoder_.graph.outputs.push_back(node.outputs.back().name);
    }
    return node;
  }

  void rewrite(bool gives_new_rows) {
    OnnxGraph& graph = decoder_.graph = {.inputs = graph_.inputs, .outputs = graph_.outputs};
    std::set<std::string> last_token_indices;
    for (const OnnxNode& node : graph_.nodes) {
      const auto choice = find_last_token_choice(editor_, node);
      if (!choice) continue;
      if (is_the_mask(choice->mask)) {
        last_token_indices.insert(choice->index->name);
      } else {
        std::ranges::replace(decoder_.outputs, TokenRole::kLast, TokenRole::kOther);
      }
    }
    for (const OnnxNode& node : graph_.nodes) {
      OnnxNode kept =
          is_grouped_attention(node) ? with_supplied_lengths(node, gives_new_rows) : node;
      if (last_token_indices.contains(node.outputs[0].name)) {
        kept = node.step("Identity", {last_tokens_}, node.outputs[0]);
      }
      graph.nodes.push_back(std::move(kept));
    }

    std::set<std::string> read;
    drop_unread_nodes(graph, read);
    for (size_t index = 0; index < graph.inputs.size(); ++index) {
      if (read.contains(graph.inputs[index].name)) continue;
      decoder_.unread_inputs.push_back(index);
      graph.inputs[index].shape.reset();
    }
    // A cache may stand in for the caller's, with another size.
    for (const Decoder::Cache& cache : decoder_.caches) graph.inputs[cache.past].shape.reset();
    graph.inputs.insert(graph.inputs.end(), {lengths_, positions_, last_tokens_, bounds_});
  }

  OnnxEditor editor_;
  const OnnxGraph& graph_;
  TokenRoles roles_;
  Decoder decoder_;
  std::set<std::string> rotations_;
  OnnxValue lengths_ = supplied_input("lengths", 2);
  OnnxValue positions_ = supplied_input("positions", 2);
  OnnxValue last_tokens_ = supplied_input("last_tokens", 2);
  OnnxValue bounds_ = supplied_input("bounds", 3);
};

}  // namespace

std::optional<Decoder> find_decoder(const OnnxGraph& partition, bool gives_new_rows) {
  if (std::ranges::none_of(partition.nodes, is_grouped_attention)) return {};
  return DecoderFinder(partition).find(gives_new_rows);
}

}  // namespace vulkite
