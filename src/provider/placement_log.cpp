#include "provider/placement_log.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace vulkite::provider {
namespace {

// A node of any other domain is a custom operator or a call to one of the model's own functions.
bool is_built_in(std::string_view domain) {
  return domain.empty() || domain.starts_with("ai.onnx") || domain.starts_with("com.microsoft");
}

std::string describe(const DeclinedNode& node) {
  return fmt::format("{} '{}': {}", node.op_type, node.name, node.reason);
}

}  // namespace

void PlacementLog::decline(const OnnxNode& node, std::string_view output, std::string reason) {
  may_call_functions_ |= !is_built_in(node.domain);
  this_round_.emplace_back(
      output,
      DeclinedNode{.name = node.name, .op_type = node.op_type, .reason = std::move(reason)});
}

void PlacementLog::pass_over(std::string_view output) {
  const auto found = last_round_.find(output);
  if (found != last_round_.end()) this_round_.emplace_back(*found);
}

void PlacementLog::end_round() {
  last_round_ = {this_round_.begin(), this_round_.end()};
  declined_.clear();
  for (auto& [output, node] : this_round_) declined_.push_back(std::move(node));
  this_round_.clear();
  if (Placement* watched = PlacementWatch::current()) watched->declined = declined_;
  // A model's own functions are all declined at first. Its report waits for the first run.
  if (!may_call_functions_) report_once();
}

void PlacementLog::claim(size_t node_count) {
  if (Placement* watched = PlacementWatch::current()) watched->claimed_nodes += node_count;
}

void PlacementLog::report_once() {
  if (declined_.empty() || reported_ || reported_.exchange(true)) return;
  std::set<std::string_view> op_types;
  for (const DeclinedNode& node : declined_) {
    op_types.insert(node.op_type);
    ort_.log(logger_, ORT_LOGGING_LEVEL_INFO, "vulkite declines " + describe(node));
  }
  ort_.log(logger_, ORT_LOGGING_LEVEL_WARNING,
           fmt::format("vulkite leaves {} of the model's nodes to other providers ({}). The first "
                       "is {}. Log severity 1 (INFO) gives every reason.",
                       declined_.size(), fmt::join(op_types, ", "), describe(declined_.front())));
}

}  // namespace vulkite::provider
