#include "cli/node_times.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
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
  std::vector<const json*> runs;
  for (const json& event : events) {
    if (event.at("name") == "model_run") runs.push_back(&event);
  }
  if (runs.size() <= warm_up_runs) {
    fail(ErrorCode::kUnsupported, "the model has more nodes than ONNX Runtime's profile holds");
  }
  const json& first = runs[warm_up_runs]->at("ts");
  const json& last = runs.back()->at("ts");
  // A full profile ends inside a run.
  const int64_t end = last.get<int64_t>() + runs.back()->at("dur").get<int64_t>();
  const bool has_dispatches =
      std::ranges::any_of(events, [](const json& event) { return event.at("cat") == "Kernel"; });

  std::map<std::tuple<std::string, std::string, std::string>, NodeTime> sums;
  for (const json& event : events) {
    if (event.at("ts") < first || event.at("ts") > end) continue;
    const auto time = time_of(event, has_dispatches);
    if (!time) continue;
    const auto [sum, is_new] = sums.try_emplace({time->nodes, time->kernel, time->place}, *time);
    if (is_new) continue;
    sum->second.calls += time->calls;
    sum->second.milliseconds += time->milliseconds;
  }
  std::vector times(std::from_range, sums | std::views::values);
  for (NodeTime& time : times) {
    time.calls /= static_cast<double>(runs.size() - warm_up_runs);
    time.milliseconds /= static_cast<double>(runs.size() - warm_up_runs);
  }
  std::ranges::stable_sort(times, std::greater{}, &NodeTime::milliseconds);
  return times;
}

}  // namespace vulkite::cli
