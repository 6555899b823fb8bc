#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/files.h"
#include "cli/report.h"

namespace vulkite::cli {
namespace {

// Plans exist only for known sizes, so the model has to run. They are written as it closes.
Json run_once(const ModelOptions& options, const InputOptions& input_options, bool print) {
  const Session model = open_model(options);
  const auto declared = model.inputs();
  const auto arrays = make_inputs(model, input_options, MissingInput::kMakeRandom);
  model.run(to_tensors(arrays));

  Json report = placement_json(model);
  report["inputs"] = inputs_json(declared, arrays);
  if (print) {
    print_inputs(declared, arrays);
    print_placement(model);
  }
  return report;
}

Json read_plans(const std::filesystem::path& profile) {
  Json plans = Json::array();
  std::ifstream lines(profile);
  for (std::string line; std::getline(lines, line);) {
    const Json plan = Json::parse(line);
    Json& kept = plans.emplace_back();
    for (const char* key : {"input_shapes", "weights_bytes", "arena_bytes", "barriers"}) {
      kept[key] = plan.at(key);
    }
    kept["dispatches"] = Json::array();
    for (const Json& dispatch : plan.at("dispatches")) {
      kept["dispatches"].push_back(
          {{"kernel", dispatch.at("kernel")}, {"nodes", dispatch.at("nodes")}});
    }
  }
  return plans;
}

void print_refusals(const Json& report) {
  for (const Json& reason : report.at("skipped")) {
    fmt::print("Skipped: {}\n", reason.get<std::string>());
  }
  const Json& declined = report.at("declined_nodes");
  if (!declined.empty()) fmt::print("\nOn the CPU:\n");
  for (const Json& node : declined) {
    fmt::print("  {} '{}': {}\n", node.value("op_type", ""), node.value("name", ""),
               node.value("reason", ""));
  }
}

void print_plan(const Json& plan) {
  fmt::print("\nPartition with inputs {}: {:.1f} MB of weights, {:.1f} MB of activations\n",
             plan.at("input_shapes").get<std::vector<Shape>>(), megabytes(plan.at("weights_bytes")),
             megabytes(plan.at("arena_bytes")));
  for (const Json& dispatch : plan.at("dispatches")) {
    fmt::print("  {:<20}{}\n", dispatch.value("kernel", ""), dispatch.value("nodes", ""));
  }
}

}  // namespace

void explain_command(ModelOptions model_options, const InputOptions& input_options, bool json) {
  const Staging folder(std::filesystem::temp_directory_path());
  const auto profile = folder.path() / "profile.jsonl";
  model_options.provider_options.push_back("profile_file=" + profile.string());
  Json report = run_once(model_options, input_options, !json);
  const Json plans = read_plans(profile);
  size_t dispatches = 0;
  for (const Json& plan : plans) dispatches += plan.at("dispatches").size();

  if (json) {
    report.update({{"dispatches", dispatches}, {"plans", plans}});
    print_json(report);
    return;
  }
  // DirectML does not tell its own.
  if (report.at("device").at("api") != "DirectML") fmt::print("Dispatches: {}\n", dispatches);
  print_refusals(report);
  std::ranges::for_each(plans, print_plan);
}

}  // namespace vulkite::cli
