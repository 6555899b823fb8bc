#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/latency.h"
#include "cli/report.h"

namespace vulkite::cli {
namespace {

// Every run returns only when its outputs are complete.
Latency measure(const Session& model, const std::vector<Tensor>& inputs,
                const std::vector<Tensor>& outputs, const BenchOptions& options) {
  for (size_t run = 0; run < options.warm_up_runs; ++run) model.run(inputs, outputs);
  std::vector<double> samples(options.runs);
  for (double& sample : samples) {
    const Stopwatch stopwatch;
    model.run(inputs, outputs);
    sample = stopwatch.milliseconds();
  }
  return summarise(std::move(samples));
}

Json latency_json(const Latency& latency) {
  return {{"median", latency.median},
          {"p90", latency.p90},
          {"p99", latency.p99},
          {"min", latency.min},
          {"max", latency.max}};
}

void print_latency(std::string_view title, const Latency& latency) {
  fmt::print("{:<16}{:10.3f}{:10.3f}{:10.3f}{:10.3f}{:10.3f}\n", title, latency.median, latency.p90,
             latency.p99, latency.min, latency.max);
}

}  // namespace

void bench_command(const ModelOptions& model_options, const InputOptions& input_options,
                   const BenchOptions& options, bool json) {
  const Stopwatch loading;
  const Session model = open_model(model_options);
  const double load_milliseconds = loading.milliseconds();
  warn_of_fallback(model);
  const auto declared = model.inputs();
  const auto arrays = make_inputs(model, input_options, MissingInput::kMakeRandom);

  // The first run also gives the outputs' shapes, so the timed ones allocate none.
  const auto host_inputs = to_tensors(arrays);
  const Stopwatch first_run;
  const auto host_outputs = model.run(host_inputs);
  const double first_run_milliseconds = first_run.milliseconds();

  const auto device_outputs = to_tensors(to_arrays(host_outputs), {model.device()});
  const Latency on_device =
      measure(model, to_tensors(arrays, {model.device()}), device_outputs, options);
  const Latency host_to_host = measure(model, host_inputs, host_outputs, options);

  if (json) {
    Json report = placement_json(model);
    report.update({{"inputs", inputs_json(declared, arrays)},
                   {"load_ms", load_milliseconds},
                   {"first_run_ms", first_run_milliseconds},
                   {"runs", options.runs},
                   {"on_device_ms", latency_json(on_device)},
                   {"host_to_host_ms", latency_json(host_to_host)}});
    print_json(report);
    return;
  }
  print_inputs(declared, arrays);
  print_placement(model);
  print_start_up(load_milliseconds, first_run_milliseconds);
  fmt::print("\n{:<16}{:>10}{:>10}{:>10}{:>10}{:>10}\n", fmt::format("{} runs, ms", options.runs),
             "median", "p90", "p99", "min", "max");
  print_latency("on the device", on_device);
  print_latency("host to host", host_to_host);
}

}  // namespace vulkite::cli
