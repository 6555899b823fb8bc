#include <algorithm>
#include <optional>
#include <ranges>

#include "base/paths.h"
#include "cli/bench_report.h"
#include "cli/commands.h"
#include "cli/difference.h"
#include "cli/files.h"
#include "cli/latency.h"
#include "cli/node_times.h"
#include "cli/process.h"

namespace vulkite::cli {
namespace {

constexpr size_t kMaxQueuedRuns = 10'000;  // each takes memory until it is issued
constexpr size_t kMaxTracedRuns = 10;

// Wrong in every bit, so that a run that writes nothing is seen.
std::vector<Array> inverted(std::span<const Array> results) {
  std::vector<Array> arrays(std::from_range, results);
  for (Array& array : arrays) {
    for (char& byte : array.bytes) byte = static_cast<char>(~byte);
  }
  return arrays;
}

// With the outputs given, a run allocates nothing.
struct Workload {
  Workload(Session session, std::span<const Array> given, std::span<const Array> results,
           const Memory& memory)
      : model(std::move(session)),
        inputs(to_tensors(given, memory)),
        outputs(to_tensors(inverted(results), memory)) {}

  void run(size_t count) const {
    for (size_t done = 0; done < count; ++done) model.run(inputs, outputs);
  }

  // A session does its runs in order, so the last fence stands for all.
  void queue(size_t count) const {
    for (size_t done = 1; done <= count; ++done) {
      const Fence fence = model.submit(inputs, outputs);
      if (done == count || done % kMaxQueuedRuns == 0) fence.wait();
    }
  }

  Session model;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
};

Json time_one_by_one(const Workload& work, const BenchOptions& options) {
  work.run(options.warm_up_runs);
  std::vector<double> samples(options.runs);
  for (double& sample : samples) {
    const Stopwatch stopwatch;
    work.run(1);
    sample = stopwatch.milliseconds();
  }
  const Latency latency = summarise(std::move(samples));
  return {{"mean", latency.mean}, {"median", latency.median}, {"p90", latency.p90},
          {"p99", latency.p99},   {"min", latency.min},       {"max", latency.max}};
}

Json time_queued(const Workload& work, const BenchOptions& options) {
  work.queue(options.warm_up_runs);
  const Stopwatch stopwatch;
  work.queue(options.runs);
  return {{"mean", stopwatch.milliseconds() / static_cast<double>(options.runs)}};
}

struct Run {
  std::vector<Array> inputs;
  std::vector<Array> outputs;
};

// Returns what the runs on the device took and gave.
Run time_model(const ModelOptions& model_options, const InputOptions& input_options,
               const BenchOptions& options, bool print, Json& report) {
  const Stopwatch loading;
  const Session model = open_model(model_options);
  const double load_milliseconds = loading.milliseconds();
  warn_of_fallback(model);
  Run run{.inputs = make_inputs(model, input_options, MissingInput::kMakeRandom)};
  report = placement_json(model);
  report.update({{"inputs", inputs_json(model.inputs(), run.inputs)},
                 {"load_ms", load_milliseconds},
                 {"runs", options.runs}});
  {
    const auto inputs = to_tensors(run.inputs);
    const Stopwatch first_run;
    const auto outputs = model.run(inputs);
    report["first_run_ms"] = first_run.milliseconds();
    run.outputs = to_arrays(outputs);
  }
  if (print) {
    print_inputs(model.inputs(), run.inputs);
    print_placement(model);
  }
  const auto work_in = [&](const Memory& memory) {
    return Workload(model, run.inputs, run.outputs, memory);
  };
  report["on_device_ms"] = time_one_by_one(work_in({.device = model.device()}), options);
  {
    const Workload work = work_in({.device = model.device()});
    report["queued_ms"] = time_queued(work, options);
    report["device_bytes"] = model.device().held_bytes();
    report["host_peak_bytes"] = host_peak_bytes();
    run.outputs = to_arrays(work.outputs);
  }
  if (!is_on_cpu(model)) report["host_to_host_ms"] = time_one_by_one(work_in({}), options);
  if (model.device().api() == VULKITE_API_VULKAN) {
    report["pinned_ms"] =
        time_one_by_one(work_in({.device = model.device(), .pinned = true}), options);
  }
  return run;
}

void compare_with_cpu(const std::string& path, const Run& run, const BenchOptions& options,
                      Json& report) {
  const Session cpu(path, {.device = "cpu"});
  const auto expected = to_arrays(cpu.run(to_tensors(run.inputs)));
  report["cpu_ms"] = time_one_by_one({cpu, run.inputs, expected, {}}, options);
  const auto declared = cpu.outputs();
  Json& errors = report["errors"] = Json::array();
  for (const auto& [output, ours, theirs] : std::views::zip(declared, run.outputs, expected)) {
    Json& error = errors.emplace_back(array_json(output.name, ours));
    if (ours.shape != theirs.shape) {
      error["cpu_shape"] = theirs.shape;
      continue;
    }
    const Difference found = difference(ours, theirs);
    error.update({{"max_absolute", found.max_absolute},
                  {"max_relative", found.max_relative},
                  {"non_finite", found.non_finite}});
  }
}

// Tracing slows runs, so it gets a session of its own.
Json profile(ModelOptions model_options, const Run& run, const BenchOptions& options,
             const std::filesystem::path& trace) {
  model_options.session.tracing = true;
  Session model = open_model(model_options);
  const size_t warm_up_runs = std::clamp<size_t>(options.warm_up_runs, 1, 2);
  Workload(model, run.inputs, run.outputs, {.device = model.device()})
      .run(warm_up_runs + std::min(options.runs, kMaxTracedRuns));
  model.save_trace(trace.string());
  Json rows = Json::array();
  for (const NodeTime& time : read_node_times(trace, warm_up_runs)) {
    rows.push_back({{"nodes", time.nodes},
                    {"kernel", time.kernel},
                    {"place", time.place},
                    {"calls", time.calls},
                    {"ms", time.milliseconds}});
  }
  return {{"trace", options.trace_file}, {"nodes", rows}};
}

}  // namespace

void bench_command(const ModelOptions& model_options, const InputOptions& input_options,
                   const BenchOptions& options, bool json) {
  // Made first, so that a wrong path does not wait for the timing.
  std::optional<Staging> staging;
  std::filesystem::path trace;
  if (options.profile) {
    staging.emplace(full_path(options.trace_file).parent_path());
    trace = staging->stand_in_for(options.trace_file);
  }

  Json report;
  const Run run = time_model(model_options, input_options, options, !json, report);
  if (!options.compare.empty()) compare_with_cpu(model_options.path, run, options, report);
  if (options.profile) {
    report["profile"] = profile(model_options, run, options, trace);
    std::filesystem::rename(trace, options.trace_file);
  }
  if (json) {
    print_json(report);
  } else {
    print_bench_report(report);
  }
}

}  // namespace vulkite::cli
