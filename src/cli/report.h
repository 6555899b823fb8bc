#pragma once
// What more than one command prints.

#include <chrono>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "base/deadline.h"
#include "cli/array.h"
#include "cli/model.h"

namespace vulkite::cli {

using Json = nlohmann::ordered_json;

void print_json(const Json& report);

inline double megabytes(const Json& bytes) { return bytes.get<double>() / 1e6; }

std::string kind_name(const Device& device);
std::string api_name(const Device& device);  // of one that is not the CPU
Json device_json(const Device& device);

// The device, those passed over, and the nodes left to the CPU.
Json placement_json(const Session& model);
void print_placement(const Session& model);

void print_start_up(double load_milliseconds, double first_run_milliseconds);

// Says on stderr what does not run where the user would hope, and why.
void warn_of_fallback(const Session& model);

Json array_json(const std::string& name, const Array& array);
std::string array_text(const std::string& name, const Array& array);

Json inputs_json(std::span<const ValueInfo> declared, std::span<const Array> arrays);
void print_inputs(std::span<const ValueInfo> declared, std::span<const Array> arrays);

class Stopwatch {
 public:
  double milliseconds() const {
    return std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  }

 private:
  Clock::time_point start_ = Clock::now();
};

}  // namespace vulkite::cli
