// The command line. It has a folder to itself because the unit tests link all of the one above.

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <new>
#include <sstream>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/process.h"

namespace vulkite::cli {
namespace {

constexpr int kUsageExitCode = 2;
constexpr int kMaxCount = 100'000'000;

// Through fmt, which alone gives UTF-8 to a Windows console as text.
void print_error(std::string_view text) noexcept try {
  fmt::print(stderr, "{}", text);
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): there is nowhere to say so
}

// CLI11's own ranges let NaN through.
CLI::Validator number_that(const std::string& expected, bool (*holds)(double)) {
  return {[=](std::string& text) {
            double value = 0;
            const bool valid =
                CLI::detail::lexical_cast(text, value) && std::isfinite(value) && holds(value);
            return valid ? "" : fmt::format("found '{}'; expected {}", text, expected);
          },
          ""};
}

void add_device_options(CLI::App& command, ModelOptions& model) {
  command
      .add_option("--device", model.session.device,
                  "auto, gpu, npu, cpu, directml, or an id or a part of a name from `devices`")
      ->capture_default_str();
  command
      .add_option_function<std::string>(
          "--power",
          [&](const std::string& power) {
            model.session.power =
                power == "low" ? VULKITE_POWER_LOW : VULKITE_POWER_HIGH_PERFORMANCE;
          },
          "low prefers an integrated GPU to a discrete one")
      ->default_str("high")
      ->check(CLI::IsMember({"low", "high"}));
  command.add_flag("--strict", model.session.strict, "Fail rather than leave any node to the CPU");
  command.add_option("--provider-option", model.provider_options, "Set an option of the engine")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_generate_options(CLI::App& command, ModelOptions& model, GenerateOptions& options) {
  command.add_option("model", model.path, "A folder from GenAI's model builder")
      ->type_name("FOLDER")
      ->required();
  command.add_option("--prompt", options.prompt, "Answer this, and not each line of stdin");
  command.add_option("--system", options.system_prompt, "The system prompt");
  vulkite_chat_options& chat = options.chat;
  command.add_flag("--raw", chat.raw, "Continue the text, without the chat template");
  command.add_option("--max-tokens", chat.max_tokens, "Of one reply [1024]")
      ->check(CLI::Range(1, kMaxCount).description(""));
  const auto add_sampling = [&](const char* name, auto& value, const char* help) {
    command.add_option(name, value, help)->group("SAMPLING");
  };
  add_sampling("--temperature", chat.temperature, "0 takes the likeliest token [0]");
  add_sampling("--top-k", chat.top_k, "Draw among this many likeliest tokens [the model's]");
  add_sampling("--top-p", chat.top_p, "Draw among this share of the probability [the model's]");
  add_sampling("--repetition-penalty", chat.repetition_penalty, "1 is none [the model's]");
  add_sampling("--seed", chat.seed, "0 is a new one each time [0]");
  add_device_options(command, model);
}

void add_model_options(CLI::App& command, ModelOptions& model, InputOptions& inputs) {
  const auto add_list = [&](const char* name, auto& values, const char* form, const char* help) {
    return command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
  };
  command.add_option("model", model.path, "The ONNX file")->type_name("FILE")->required();
  add_list("--input", inputs.files, "[NAME=]FILE", "A .npy, JPEG or PNG file for an input");
  add_list("--dim", inputs.sizes, "NAME=SIZE", "Set a size that the model leaves open");
  add_device_options(command, model);
  add_list("--mean", inputs.image.mean, "R,G,B", "Subtracted from samples of 0 to 1 [ImageNet's]")
      ->delimiter(',')
      ->check(number_that("a number", [](double) { return true; }))
      ->group("IMAGES");
  add_list("--std", inputs.image.deviation, "R,G,B", "Then divides them [ImageNet's]")
      ->delimiter(',')
      ->check(number_that("a number above 0", [](double value) { return value > 0; }))
      ->group("IMAGES");
  command.add_option("--crop", inputs.image.crop, "The fraction of the centre to keep")
      ->capture_default_str()
      ->check(number_that("a number above 0, up to 1",
                          [](double value) { return value > 0 && value <= 1; }))
      ->group("IMAGES");
}

int dispatch(int argc, char** argv) {
  CLI::App app("Runs ONNX models on any GPU, through Vulkan.", "vulkite");
  app.set_version_flag("--version", vulkite_version());
  app.require_subcommand(0, 1);  // with 1, a misspelt one would be reported as missing
  bool json = false;
  const auto add_command = [&](const char* name, const char* help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_flag("--json", json, "Print the report as JSON");
    return command;
  };
  add_command("devices", "List the devices, best first").callback([&] { devices_command(json); });
  bool healthy = true;
  add_command("doctor", "Check the libraries and devices, for a bug report").callback([&] {
    healthy = doctor_command(json);
  });

  ModelOptions model;
  InputOptions inputs;
  RunOptions run_options;
  CLI::App& run = add_command("run", "Run a model once");
  add_model_options(run, model, inputs);
  run.add_option("--output-dir", run_options.output_folder, "Write <output name>.npy files here")
      ->type_name("FOLDER");
  run.add_option("--labels", run_options.labels_file, "Names of the classes, one a line")
      ->type_name("FILE");
  run.add_option("--top", run_options.top, "Print this many likeliest classes [5 with --labels]")
      ->check(CLI::Range(1, kMaxCount).description(""));
  run.callback([&] { run_command(model, inputs, run_options, json); });

  CLI::App& explain = add_command("explain", "Show what runs where, and why");
  add_model_options(explain, model, inputs);
  explain.callback([&] { explain_command(model, inputs, json); });

  BenchOptions bench_options;
  CLI::App& bench = add_command("bench", "Time a model, on random inputs unless given");
  add_model_options(bench, model, inputs);
  bench.add_option("--runs", bench_options.runs, "Timed runs")
      ->capture_default_str()
      ->check(CLI::Range(1, kMaxCount).description(""));
  bench.add_option("--warm-up", bench_options.warm_up_runs, "Untimed runs before those")
      ->capture_default_str()
      ->check(CLI::Range(0, kMaxCount).description(""));
  bench
      .add_option("--compare", bench_options.compare, "Also time this provider, and give the error")
      ->check(CLI::IsMember({"cpu"}));
  CLI::Option* profile =
      bench.add_flag("--profile", bench_options.profile, "Time each node, and write a trace");
  bench.add_option("--trace", bench_options.trace_file, "Where that trace goes")
      ->type_name("FILE")
      ->capture_default_str()
      ->check([](const std::string& path) {
        return std::filesystem::path(path).has_filename() ? "" : "expected a file's name";
      })
      ->needs(profile);
  bench.callback([&] { bench_command(model, inputs, bench_options, json); });

  GenerateOptions generate_options;
  CLI::App& generate = add_command("generate", "Chat with a language model");
  add_generate_options(generate, model, generate_options);
  generate.callback([&] { generate_command(model, generate_options, json); });

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      throw CLI::RequiredError("A subcommand (devices, doctor, run, explain, bench or generate)");
    }
  } catch (const CLI::ParseError& error) {
    std::ostringstream complaint;
    const int code = app.exit(error, std::cout, complaint);
    print_error(complaint.view());
    return code == 0 ? EXIT_SUCCESS : kUsageExitCode;
  }
  if (std::fflush(stdout) != 0) fail(ErrorCode::kInternal, "cannot print: {}", system_reason());
  return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace vulkite::cli

int main(int argc, char** argv) {
  // The library can switch telemetry off only once ONNX Runtime has started; this acts before.
  vulkite::cli::set_environment_variable("ORT_DISABLE_TELEMETRY", "1");
  try {
    return vulkite::cli::dispatch(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("vulkite: the host is out of memory\n", stderr);
  } catch (const std::exception& error) {
    vulkite::cli::print_error(fmt::format("vulkite: {}\n", error.what()));
  }
  return EXIT_FAILURE;
}
