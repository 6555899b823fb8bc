#pragma once
// The subcommands. Each prints its report to stdout, as JSON if asked, or throws.

#include <optional>
#include <string>

#include "cli/inputs.h"
#include "cli/model.h"

namespace vulkite::cli {

struct RunOptions {
  std::string output_folder;  // empty: write nothing
  std::string labels_file;
  size_t top = 0;  // 0: five with labels, and otherwise none
};

struct BenchOptions {
  size_t warm_up_runs = 10;
  size_t runs = 100;
  std::string compare;  // "cpu", or empty
  bool profile = false;
  std::string trace_file = "vulkite-trace.json";
};

struct GenerateOptions {
  std::optional<std::string> prompt;  // none: each line of stdin is a message
  std::string system_prompt;
  vulkite_chat_options chat{};
};

void devices_command(bool json);
// False if a fault stops models from running.
bool doctor_command(bool json);
void run_command(const ModelOptions& model_options, const InputOptions& input_options,
                 const RunOptions& options, bool json);
void explain_command(ModelOptions model_options, const InputOptions& input_options, bool json);
void bench_command(const ModelOptions& model_options, const InputOptions& input_options,
                   const BenchOptions& options, bool json);
void generate_command(const ModelOptions& model_options, const GenerateOptions& options, bool json);

}  // namespace vulkite::cli
