#include "cli/labels.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <sstream>

#include "base/error.h"
#include "cli/files.h"

namespace vulkite::cli {
namespace {

constexpr size_t kMaxLabelsMebibytes = 64;

using Row = std::vector<double>;

bool is_utf8_text(const std::string& text) {
  try {
    std::ignore = nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
  return !text.contains('\0');  // UTF-16 has these
}

double sum_of(const Row& row) { return std::accumulate(row.begin(), row.end(), 0.0); }

// The tolerance allows for probabilities rounded to fp16.
bool is_distribution(const Row& row) {
  return std::ranges::min(row) >= 0 && std::abs(sum_of(row) - 1) < 0.01;
}

void softmax(Row& row) {
  const double largest = std::ranges::max(row);
  for (double& score : row) score = std::exp(score - largest);
  const double sum = sum_of(row);
  for (double& score : row) score /= sum;
}

std::vector<RankedClass> likeliest(const Row& row, size_t top) {
  std::vector<RankedClass> classes;
  classes.reserve(row.size());
  for (const double probability : row) {
    if (std::isnan(probability)) {
      fail(ErrorCode::kInvalidArgument, "cannot rank the classes: the scores hold NaN or infinity");
    }
    classes.push_back({classes.size(), probability});
  }
  std::ranges::stable_sort(classes, std::greater{}, &RankedClass::probability);
  classes.resize(std::min(top, classes.size()));
  return classes;
}

}  // namespace

std::vector<std::string> read_labels(const std::filesystem::path& path) try {
  std::ifstream file = open_file(path);
  std::string text = read_rest(file, kMaxLabelsMebibytes);
  if (!is_utf8_text(text)) fail(ErrorCode::kInvalidArgument, "it is not UTF-8; save it as that");
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  std::ranges::replace(text, '\r', '\n');

  std::vector<std::string> labels;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    labels.push_back(line.substr(0, line.find_last_not_of(" \t") + 1));
  }
  if (labels.empty()) fail(ErrorCode::kInvalidArgument, "it is empty");
  return labels;
} catch (const Error& error) {
  fail(error.code(), "labels from '{}': {}", path.string(), error.what());
}

size_t class_count(const Array& scores) {
  if (!is_real(scores.type) || scores.bytes.empty()) return 0;
  int64_t count = 1;
  for (const int64_t size : scores.shape) count = size != 1 ? size : count;
  return count;
}

std::vector<std::vector<RankedClass>> rank_classes(const Array& scores, size_t top) {
  const size_t classes = class_count(scores);
  if (classes == 0) return {};
  std::vector<Row> rows(scores.element_count() / classes);
  for (size_t index = 0; index < scores.element_count(); ++index) {
    rows[index / classes].push_back(scores.get(index));
  }
  if (!std::ranges::all_of(rows, is_distribution)) std::ranges::for_each(rows, softmax);
  std::vector<std::vector<RankedClass>> ranked;
  ranked.reserve(rows.size());
  for (const Row& row : rows) ranked.push_back(likeliest(row, top));
  return ranked;
}

}  // namespace vulkite::cli
