#pragma once

#include <atomic>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/onnx.h"
#include "provider/placement.h"
#include "provider/runtime.h"

namespace vulkite::provider {

// Follows where a session's nodes go, and tells the session's log and the PlacementWatch.
//
// ONNX Runtime offers a model in rounds: the bodies of If and Loop, then the top-level graph. It
// replaces declined function calls by their bodies and goes round again, so only the last round
// counts, and nothing says which that is.
class PlacementLog {
 public:
  PlacementLog(const Runtime& ort, const OrtLogger* logger) : ort_(ort), logger_(logger) {}

  // `output` is one of the node's, by which it is known from round to round.
  void decline(const OnnxNode& node, std::string_view output, std::string reason);

  // For a node that is with a provider already: if an earlier round declined it, that stands.
  void pass_over(std::string_view output);

  void end_round();
  static void claim(size_t node_count);

  // Logs the declined nodes unless that is done. Thread-safe once the session is made.
  void report_once();

 private:
  Runtime ort_;
  const OrtLogger* logger_;
  std::vector<std::pair<std::string, DeclinedNode>> this_round_;
  std::map<std::string, DeclinedNode, std::less<>> last_round_;
  std::vector<DeclinedNode> declined_;
  bool may_call_functions_ = false;
  std::atomic<bool> reported_ = false;
};

}  // namespace vulkite::provider
