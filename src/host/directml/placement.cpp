#include "host/directml/placement.h"

#include <onnxruntime_session_options_config_keys.h>

#include <span>

namespace vulkite::host {
namespace {

DeclinedNode left_to_cpu(std::string_view name, std::string_view op_type) {
  return {
      .name = std::string(name),
      .op_type = std::string(op_type),
      .reason = "DirectML lacks it for these types on this device, or it only computes a shape"};
}

const char* text_of(auto get, const auto* object) {
  const char* text = nullptr;
  check(get(object, &text));
  return text;
}

Placement recorded_placement(const OrtSession* session) {
  const OrtEpAssignedSubgraph* const* parts = nullptr;
  size_t part_count = 0;
  check(ort().Session_GetEpGraphAssignmentInfo(session, &parts, &part_count));
  Placement placement;
  for (const OrtEpAssignedSubgraph* part : std::span(parts, part_count)) {
    const OrtEpAssignedNode* const* nodes = nullptr;
    size_t node_count = 0;
    check(ort().EpAssignedSubgraph_GetNodes(part, &nodes, &node_count));
    if (std::string_view(text_of(ort().EpAssignedSubgraph_GetEpName, part)).starts_with("Dml")) {
      placement.claimed_nodes += node_count;
      continue;
    }
    for (const OrtEpAssignedNode* node : std::span(nodes, node_count)) {
      placement.declined.push_back(
          left_to_cpu(text_of(ort().EpAssignedNode_GetName, node),
                      text_of(ort().EpAssignedNode_GetOperatorType, node)));
    }
  }
  return placement;
}

}  // namespace

DirectMlPlacement::DirectMlPlacement(OrtSessionOptions* settings) {
  check(ort().AddSessionConfigEntry(settings, kOrtSessionOptionsRecordEpGraphAssignmentInfo, "1"));
  check(ort().SetUserLoggingFunction(settings, on_log, nullptr));
  check(ort().SetSessionLogSeverityLevel(settings, ORT_LOGGING_LEVEL_VERBOSE));
}

Placement DirectMlPlacement::of(const OrtSession* session) const {
  Placement placement = recorded_placement(session);
  if (!logged_.empty()) placement.declined = logged_;
  if (all_on_cpu_ && placement.declined.empty())
    placement.declined = {left_to_cpu("all", "float16")};
  return placement;
}

void DirectMlPlacement::on_log(void* /*state*/, OrtLoggingLevel /*severity*/,
                               const char* /*category*/, const char* /*id*/,
                               const char* /*location*/, const char* message) noexcept {
  DirectMlPlacement* watching = ThreadScope<DirectMlPlacement>::current();
  if (watching == nullptr) return;
  try {
    watching->read(message);
  } catch (const std::bad_alloc&) {
    watching->all_on_cpu_ = true;  // so that a strict session does not pass for whole
  }
}

// A heading for each provider, then a line "  Type (name)" for each node, unless one has them all.
void DirectMlPlacement::read(std::string_view line) {
  const size_t bracket = line.find(" (");
  if (!is_in_cpu_list_ || !line.starts_with("  ") || bracket == std::string_view::npos) {
    is_in_cpu_list_ = line.starts_with(" Node(s) placed on [CPUExecutionProvider]");
    all_on_cpu_ |= line.starts_with(" All nodes placed on [CPUExecutionProvider]");
    return;
  }
  const std::string_view name = line.substr(bracket + 2, line.size() - bracket - 3);
  if (name.starts_with("InsertedPrecisionFreeCast_")) return;  // the widening itself
  logged_.push_back(left_to_cpu(name, line.substr(2, bracket - 2)));
}

}  // namespace vulkite::host
