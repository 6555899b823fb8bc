#include "cli/bench_report.h"

#include <fmt/format.h>

namespace vulkite::cli {
namespace {

void print_latency(std::string_view title, const Json& report, const char* key) {
  if (!report.contains(key)) return;
  fmt::print("{:<24}", title);
  for (const Json& milliseconds : report.at(key))
    fmt::print("{:10.3f}", milliseconds.get<double>());
  fmt::print("\n");
}

void print_times(const Json& report) {
  fmt::print("\n{:<24}", fmt::format("{} runs, ms", report.at("runs").get<size_t>()));
  for (const auto& column : report.at("on_device_ms").items()) fmt::print("{:>10}", column.key());
  fmt::print("\n");
  print_latency("one by one", report, "on_device_ms");
  print_latency("queued", report, "queued_ms");
  print_latency("host to host", report, "host_to_host_ms");
  print_latency("host to host, pinned", report, "pinned_ms");
  print_latency("CPU provider", report, "cpu_ms");
}

void print_errors(const Json& report) {
  fmt::print(
      "\nThe CPU provider takes {:.2f} times as long. Greatest differences from it:\n",
      report.at("cpu_ms").value("median", 0.0) / report.at("on_device_ms").value("median", 0.0));
  for (const Json& error : report.at("errors")) {
    fmt::print("  {}: ", error.value("name", ""));
    if (error.contains("cpu_shape")) {
      fmt::print("the shape is {}, and the CPU's {}\n", error.at("shape").dump(),
                 error.at("cpu_shape").dump());
      continue;
    }
    fmt::print("{:.2g}, or {:.2g} of the greatest magnitude", error.value("max_absolute", 0.0),
               error.value("max_relative", 0.0));
    if (const auto count = error.at("non_finite").get<size_t>(); count > 0) {
      fmt::print("; NaN or infinity differs in {} places", count);
    }
    fmt::print("\n");
  }
}

void print_profile(const Json& profile) {
  double total = 0;
  for (const Json& row : profile.at("nodes")) total += row.value("ms", 0.0);
  fmt::print("\n{:>10}{:>8}{:>7}  {:<8}{:<22} {}\n", "ms a run", "share", "calls", "place",
             "kernel", "nodes");
  for (const Json& row : profile.at("nodes")) {
    const double milliseconds = row.value("ms", 0.0);
    fmt::print("{:10.4f}{:7.1f}%{:7.4g}  {:<8}{:<22} {}\n", milliseconds,
               total > 0 ? 100 * milliseconds / total : 0, row.value("calls", 0.0),
               row.value("place", ""), row.value("kernel", ""), row.value("nodes", ""));
  }
  fmt::print("Trace:  {}, which ui.perfetto.dev opens\n", profile.value("trace", ""));
}

}  // namespace

void print_bench_report(const Json& report) {
  print_start_up(report.at("load_ms"), report.at("first_run_ms"));
  fmt::print("Memory: {:.1f} MB held on the device, {:.1f} MB peak on the host\n",
             megabytes(report.at("device_bytes")), megabytes(report.at("host_peak_bytes")));
  print_times(report);
  if (report.contains("errors")) print_errors(report);
  if (report.contains("profile")) print_profile(report.at("profile"));
}

}  // namespace vulkite::cli
