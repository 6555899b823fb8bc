#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/environment.h"
#include "base/error.h"
#include "base/platform.h"
#include "cli/commands.h"
#include "cli/process.h"
#include "cli/report.h"

namespace vulkite::cli {
namespace {

constexpr unsigned kLimitSeconds = 120;
constexpr std::array kDriverLists{"VK_DRIVER_FILES", "VK_ICD_FILENAMES"};
constexpr std::string_view kWithDrivers = "with drivers";
constexpr std::string_view kWithoutDrivers = "without drivers";

std::string diagnose_as_told(std::string_view task) {
  if (task == kWithoutDrivers) {
    for (const char* name : kDriverLists) {
      set_environment_variable(name, fmt::format("{}/none.json", kNowhere));
    }
  }
  return diagnose();
}

// A broken driver can end or hang the process that loads it, and the rest is still worth reporting.
Json examine() {
  const auto whole = run_apart(diagnose_as_told, kWithDrivers, kLimitSeconds);
  if (whole) return Json::parse(*whole);
  const auto rest = run_apart(diagnose_as_told, kWithoutDrivers, kLimitSeconds);
  if (!rest) {
    fail(ErrorCode::kInternal,
         "the diagnosis ends early ({}), also without Vulkan's drivers. Install ONNX Runtime and "
         "the Vulkan loader again{}",
         rest.error(), kIsWindows ? "" : "; LD_DEBUG=files shows which was loaded last");
  }
  // What the hiding of the drivers caused is no finding.
  Json report = Json::parse(*rest);
  for (const char* name : kDriverLists) {
    report["environment"].erase(name);
    if (!environment_variable(name).empty()) report["environment"][name] = "(set)";
  }
  if (report["vulkan_loader"].is_object()) report["vulkan_loader"].erase("errors");
  auto& faults = report["faults"].get_ref<Json::array_t&>();
  std::erase_if(faults, [](const Json& fault) {
    return fault.value("remedy", "").contains(kDriverLists.front());
  });
  const std::string problem =
      fmt::format("the process ends early ({}), but only with Vulkan's drivers", whole.error());
  faults.push_back(
      {{"severity", "error"},
       {"problem", problem},
       {"remedy",
        "Install the GPU's driver again. VK_LOADER_DEBUG=driver shows each one as it "
        "loads, and `--device cpu` needs none. If the fault stays, report it with this text."}});
  report.update({{"ok", false}, {"skipped", Json::array({problem})}});
  return report;
}

std::string text_of(const Json& value) {
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

void print_row(std::string_view title, std::string_view text) {
  fmt::print("  {:<15} {}\n", title, text);
}

void print_pairs(const Json& object) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_object()) {
      print_pairs(value);
    } else if (key != "name") {
      fmt::print("  {:<26} {}\n", key, text_of(value));
    }
  }
}

void print_library(std::string_view title, const Json& library) {
  if (library.is_null()) {
    print_row(title, "not loaded");
    return;
  }
  const std::string version = library.value("version", "");
  print_row(title, version + (version.empty() ? "" : ", ") + library.value("path", "not loaded"));
  for (const auto& [key, kind] :
       {std::pair("refused", "passed over"), {"errors", "error"}, {"warnings", "warning"}}) {
    for (const Json& line : library.value(key, Json::array())) {
      print_row("", fmt::format("{}: {}", kind, text_of(line)));
    }
  }
}

void print_libraries(const Json& report) {
  fmt::print("\nLibraries\n");
  print_library("vulkite", report.at("vulkite"));
  print_library("ONNX Runtime", report.at("onnxruntime"));
  print_library("Vulkan loader", report.at("vulkan_loader"));
  for (const Json& driver : report.at("vulkan_drivers")) print_library("Vulkan driver", driver);
  for (const Json& layer : report.at("vulkan_layers")) print_library("Vulkan layer", layer);
  if (!report.contains("directml")) return;
  print_library("DirectML", report.at("directml"));
  print_library("Agility SDK", report.at("agility_sdk"));
  print_row("Adapters from", report.value("d3d12_adapters_from", ""));
}

void print_devices(const Json& report) {
  fmt::print("\nFound by Vulkan\n");
  for (const Json& found : report.at("vulkan_devices")) {
    fmt::print("  {}: Vulkan {}, {}\n", found.value("name", ""), found.value("version", ""),
               found.value("driver", ""));
  }
  for (const Json& cause : report.at("skipped")) fmt::print("  Skipped: {}\n", text_of(cause));
  for (const Json& device : report.at("devices")) {
    fmt::print("\nDevice: {}\n", device.value("name", ""));
    print_pairs(device);
  }
}

void print_report(const Json& report) {
  fmt::print("System: {}\n", report.value("system", ""));
  print_libraries(report);
  print_devices(report);
  fmt::print("\nPipeline cache\n");
  print_pairs(report.at("pipeline_cache"));
  if (!report.at("environment").empty()) fmt::print("\nEnvironment\n");
  print_pairs(report.at("environment"));
  for (const Json& fault : report.at("faults")) {
    fmt::print("\n{}: {}\nRemedy: {}\n", fault.at("severity") == "error" ? "Error" : "Warning",
               fault.value("problem", ""), fault.value("remedy", ""));
  }
  if (report.at("faults").empty()) fmt::print("\nNo fault found.\n");
}

}  // namespace

bool doctor_command(bool json) {
  const Json report = examine();
  if (json) {
    print_json(report);
  } else {
    print_report(report);
  }
  return report.at("ok");
}

}  // namespace vulkite::cli
