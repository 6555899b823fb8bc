#include "cli/node_times.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <span>
#include <tuple>

#include "base/error.h"
#include "cli/files.h"

namespace vulkite::cli {
namespace {

using nlohmann::json;

std::optional<NodeTime> time_of(const json& event, bool has_dispatches) {
  std::string name = event.at("name");
  const json& args = event.at("args");
  if (event.at("cat") == "Kernel") {
    const double nanoseconds = std::stod(args.at("nanoseconds").get<std::string>());
    return NodeTime{args.at("nodes").at(0), name, "device", 1, nanoseconds / 1e6};
  }
  constexpr std::string_view kSuffix = "_kernel_time";
  if (event.at("cat") != "Node" || !name.ends_with(kSuffix)) return {};
  name.resize(name.size() - kSuffix.size());
  const std::string op = args.at("op_name");
  const double milliseconds = event.at("dur").get<double>() / 1e3;
  // These only enclose events that are counted themselves.
  if (op == "If" || op == "Loop" || op == "Scan") return {};
  if (op.starts_with("Memcpy")) return NodeTime{name, op, "copy", 1, milliseconds};
  if (args.at("provider") == "CPUExecutionProvider")
    return NodeTime{name, op, "cpu", 1, milliseconds};
  if (has_dispatches) return {};
  return NodeTime{name, "partition", "device", 1, milliseconds};  // the device has no timestamps
}

}  // namespace

std::vector<NodeTime> read_node_times(const std::filesystem::path& trace, size_t warm_up_runs) {
  const json events = json::parse(open_file(trace));
  const size_t runs = std::ranges::count_if(
      events, [](const json& event) { return event.at("name") == "model_run"; });
  if (runs <= warm_up_runs) {
    fail(ErrorCode::kUnsupported, "the model has more nodes than ONNX Runtime's profile holds");
  }
  const bool has_dispatches =
      std::ranges::any_of(events, [](const json& event) { return event.at("cat") == "Kernel"; });

  std::map<std::tuple<std::string, std::string, std::string>, std::vector<NodeTime>> calls;
  for (const json& event : events) {
    if (const auto time = time_of(event, has_dispatches)) {
      calls[{time->nodes, time->kernel, time->place}].push_back(*time);
    }
  }
  const auto timed_runs = static_cast<double>(runs - warm_up_runs);
  std::vector<NodeTime> times;
  for (const auto& each : calls | std::views::values) {
    // Runs are alike, so the warm-up is dropped by count. The device's clock is only roughly
    // aligned with the host's.
    const auto timed = std::span(each).subspan(each.size() * warm_up_runs / runs);
    NodeTime& mean = times.emplace_back(each.front());
    mean.calls = static_cast<double>(timed.size()) / timed_runs;
    mean.milliseconds = 0;
    for (const NodeTime& call : timed) mean.milliseconds += call.milliseconds / timed_runs;
  }
  std::ranges::stable_sort(times, std::greater{}, &NodeTime::milliseconds);
  return times;
}

}  // namespace vulkite::cli
