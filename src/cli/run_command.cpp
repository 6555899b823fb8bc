#include <fmt/ranges.h>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/labels.h"
#include "cli/output_files.h"
#include "cli/report.h"

namespace vulkite::cli {
namespace {

constexpr size_t kDefaultTop = 5;

struct Result {
  double load_milliseconds = 0;
  double run_milliseconds = 0;
  std::vector<std::string> names;
  std::vector<Array> arrays;
  std::vector<std::filesystem::path> files;  // empty if none were written
  std::vector<std::string> labels;
  std::vector<std::vector<RankedClass>> classes;

  std::string label(size_t index) const {
    return labels.empty() ? fmt::format("class {}", index) : labels[index];
  }
};

// With labels, only an output with a score for each will do: a list that is off by one would
// misname every class.
const Array& find_scores(const Result& result) {
  std::vector<std::string> found;
  for (size_t index = 0; index < result.arrays.size(); ++index) {
    const Array& array = result.arrays[index];
    const size_t classes = class_count(array);
    if (result.labels.empty() ? classes > 1 : classes == result.labels.size()) return array;
    found.push_back(array_text(result.names[index], array));
  }
  fail(ErrorCode::kInvalidArgument, "no output has a float score for each {}; found {}",
       result.labels.empty() ? "of several classes"
                             : fmt::format("of the {} labels", result.labels.size()),
       fmt::join(found, "; "));
}

Json result_json(const Session& model, const Result& result) {
  Json report = placement_json(model);
  report["load_ms"] = result.load_milliseconds;
  report["first_run_ms"] = result.run_milliseconds;
  for (size_t index = 0; index < result.arrays.size(); ++index) {
    Json output = array_json(result.names[index], result.arrays[index]);
    if (!result.files.empty()) output["file"] = result.files[index].string();
    report["outputs"].push_back(output);
  }
  for (const auto& row : result.classes) {
    Json& classes = report["top"].emplace_back();
    for (const auto& [index, probability] : row) {
      classes.push_back(
          {{"index", index}, {"label", result.label(index)}, {"probability", probability}});
    }
  }
  return report;
}

void print_result(const Session& model, const Result& result) {
  for (size_t row = 0; row < result.classes.size(); ++row) {
    if (result.classes.size() > 1) fmt::print("Row {}\n", row);
    for (const auto& [index, probability] : result.classes[row]) {
      fmt::print("{:6.1f}%  {}\n", probability * 100, result.label(index));
    }
  }
  for (size_t index = 0; index < result.arrays.size(); ++index) {
    fmt::print("Output: {}{}\n", array_text(result.names[index], result.arrays[index]),
               result.files.empty() ? "" : " -> " + result.files[index].string());
  }
  print_placement(model);
  print_start_up(result.load_milliseconds, result.run_milliseconds);
}

}  // namespace

void run_command(const ModelOptions& model_options, const InputOptions& input_options,
                 const RunOptions& options, bool json) {
  Result result;
  if (!options.labels_file.empty()) result.labels = read_labels(options.labels_file);

  const Stopwatch loading;
  const Session model = open_model(model_options);
  result.load_milliseconds = loading.milliseconds();
  warn_of_fallback(model);
  for (const ValueInfo& output : model.outputs()) result.names.push_back(output.name);

  const auto inputs = to_tensors(make_inputs(model, input_options, MissingInput::kRefuse));
  const Stopwatch running;
  const auto outputs = model.run(inputs);
  result.run_milliseconds = running.milliseconds();
  result.arrays = to_arrays(outputs);

  if (options.top > 0 || !result.labels.empty()) {
    result.classes = rank_classes(find_scores(result), options.top > 0 ? options.top : kDefaultTop);
  }
  if (!options.output_folder.empty()) {
    result.files = write_outputs(options.output_folder, result.names, result.arrays);
  }
  if (json) {
    print_json(result_json(model, result));
  } else {
    print_result(model, result);
  }
}

}  // namespace vulkite::cli
