#include "host/diagnosis.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <ranges>
#include <utility>

#include "base/environment.h"
#include "base/paths.h"
#include "base/shared_library.h"
#include "base/system.h"
#include "host/diagnosis_check.h"
#include "host/diagnosis_libraries.h"
#include "host/directml_route.h"
#include "host/onnxruntime_library.h"
#include "provider/runtime_version.h"
#include "vulkan/disk_cache.h"
#include "vulkan/instance.h"

namespace vulkite::host {
namespace {

using Json = nlohmann::ordered_json;

// Reports are pasted in public, so variables are shown by name and never by prefix.
constexpr std::array kDriverVariables{"VK_DRIVER_FILES", "VK_ICD_FILENAMES",
                                      "VK_LOADER_DRIVERS_SELECT", "VK_LOADER_DRIVERS_DISABLE"};
constexpr std::array kOtherVariables{"VULKITE_ONNXRUNTIME",
                                     "VULKITE_D3D12",
                                     "VULKITE_ALLOW_SOFTWARE",
                                     "VULKITE_MASK",
                                     "VULKITE_HANG_SECONDS",
                                     "VULKITE_CACHE_DIR",
                                     "VK_ADD_DRIVER_FILES",
                                     "VK_INSTANCE_LAYERS",
                                     "VK_LAYER_PATH",
                                     "VK_ADD_LAYER_PATH",
                                     "VK_LOADER_LAYERS_ENABLE",
                                     "VK_LOADER_LAYERS_DISABLE",
                                     "MESA_VK_DEVICE_SELECT",
                                     "DRI_PRIME",
                                     "NVIDIA_DRIVER_CAPABILITIES",
                                     "NVIDIA_VISIBLE_DEVICES",
                                     "LD_LIBRARY_PATH",
                                     "LD_PRELOAD"};

constexpr const char* kInstallDriver =
    kIsWindows
        ? "Install the GPU's driver from its maker, which brings Vulkan."
        : "Install the GPU's Vulkan driver: NVIDIA's own, or Mesa's (mesa-vulkan-drivers) for the "
          "rest. "
          "In a container, pass in /dev/dri, or for NVIDIA set NVIDIA_DRIVER_CAPABILITIES=all.";
constexpr const char* kUpdateDriver = "Update the GPU's driver.";
constexpr const char* kFreeMemory = "Close programs that fill its memory.";
constexpr const char* kShipDirectMl =
    "Put onnxruntime.dll and DirectML.dll of ONNX Runtime's DirectML package beside vulkite.dll.";

Json examine_onnxruntime(Faults& faults) try {
  const LoadedLibrary& library = onnxruntime_library();
  return {
      {"path", to_text(library.file)}, {"version", library.version}, {"refused", library.refusals}};
} catch (const Error& error) {
  faults.stop(error.what(),
              fmt::format("Get ONNX Runtime 1.{} or later, such as the folder capi of "
                          "Python's onnxruntime package. If "
                          "VULKITE_ONNXRUNTIME is set, nothing else is tried.",
                          provider::kOldestVersion));
  return nullptr;
}

Json library_json(const VulkanLibrary& library) {
  Json described = {{"path", library.path}};
  if (!library.version.empty()) described["version"] = library.version;
  return described;
}

Json libraries_json(const std::vector<VulkanLibrary>& libraries) {
  return std::vector(std::from_range, libraries | std::views::transform(library_json));
}

const char* consequence(const ListedDevice& best) {
  return best.is_cpu() ? "models run on the CPU: " : "";
}

Json examine_loader(const ListedDevice& best, Faults& faults) try {
  Json loader = library_json(vulkan_loader());
  const LoaderSurvey& survey = survey_loader();
  loader["errors"] = survey.errors;
  loader["warnings"] = survey.warnings;
  if (!survey.errors.empty() && !survey.devices.empty()) {
    faults.warn(fmt::format("the Vulkan loader cannot use a driver or layer: {}",
                            fmt::join(survey.errors, "; ")),
                "Install that one again, or remove its manifest.");
  }
  return loader;
} catch (const Error& error) {
  faults.warn(fmt::format("{}cannot load the Vulkan loader: {}", consequence(best), error.what()),
              kIsWindows ? kInstallDriver
                         : "Install the Vulkan loader: the package libvulkan1 or vulkan-loader.");
  return nullptr;
}

std::string remedy_for_no_device() {
  for (const char* name : kDriverVariables) {
    if (environment_variable(name).empty()) continue;
    return fmt::format("{} limits the drivers: unset it. {}", name, kInstallDriver);
  }
  return kInstallDriver;
}

void judge_choice(const DeviceList& list, Faults& faults) {
  const ListedDevice& best = list.devices.front();
  for (const std::string& cause : list.skipped) {
    const bool is_software = cause.contains("VULKITE_ALLOW_SOFTWARE");
    std::string remedy = is_software ? remedy_for_no_device() : kUpdateDriver;
    if (cause.contains("VULKITE_MASK")) remedy = "Correct VULKITE_MASK, or unset it.";
    if (survey_loader().devices.empty()) remedy = remedy_for_no_device();
    faults.warn(consequence(best) + cause, remedy);
  }
  if (best.facts().kind == VULKITE_DEVICE_SOFTWARE_GPU) {
    faults.warn(
        fmt::format("the best device, {}, only imitates a GPU on the CPU", best.name()),
        fmt::format("Unset VULKITE_ALLOW_SOFTWARE, unless this is a test. {}", kInstallDriver));
  }
}

// "auto" passes over a device that does not open, but not over one that then fails.
const char* try_device(const ListedDevice& device, bool has_onnxruntime, Faults& faults) {
  try {
    if (!device.is_cpu()) device.route->open();
  } catch (const Error& error) {
    const bool is_directml = device.facts().api == VULKITE_API_DIRECTML;
    faults.warn(error.what(),
                fmt::format("{} {}", is_directml ? kShipDirectMl : kFreeMemory, kUpdateDriver));
    return "failed";
  }
  if (!has_onnxruntime) return "not run";
  try {
    check_computation(device);
    return "passed";
  } catch (const Error& error) {
    faults.stop(
        fmt::format("the check fails on '{}': {}", device.name(), error.what()),
        fmt::format("{} If the fault stays, report it with this text, and use another device.",
                    device.is_cpu() ? "Install ONNX Runtime again." : kUpdateDriver));
    return "failed";
  }
}

Json examine_device(const ListedDevice& device, bool has_onnxruntime, Faults& faults) {
  Json report = {{"id", device.id()}, {"name", device.name()}};
  const char* check = try_device(device, has_onnxruntime, faults);
  if (!device.is_cpu()) {
    const DeviceFacts& facts = device.facts();
    report.update({{"api", facts.api == VULKITE_API_VULKAN ? "Vulkan" : "DirectML"},
                   {"driver", facts.driver},
                   {"pci_id", fmt::format("{:04x}:{:04x}", facts.vendor_id, facts.device_id)},
                   {"memory_bytes", facts.memory_bytes}});
    device.route->examine(report, faults);
  }
  report["check"] = check;
  return report;
}

Json faults_json(const Faults& faults) {
  Json list = Json::array();
  for (const auto& [stops_models, problem, remedy] : faults.list) {
    const Json fault = {
        {"severity", stops_models ? "error" : "warning"}, {"problem", problem}, {"remedy", remedy}};
    if (!std::ranges::contains(list, fault)) list.push_back(fault);  // devices share runtimes
  }
  return list;
}

Json found_json(const LoaderSurvey::Found& device) {
  return {{"name", device.name},
          {"driver", device.driver},
          {"version", vulkan_version_text(device.api_version)}};
}

Json examine_cache(Faults& faults) {
  const std::filesystem::path folder = DiskCache::default_folder();
  const DiskCache cache(folder);
  const bool works = cache.works();
  if (!works) {
    faults.warn(
        fmt::format("every start compiles its pipelines again: {}",
                    folder.empty() ? fmt::format("the cache has no folder, as {} is not set",
                                                 kIsWindows ? "LOCALAPPDATA" : "HOME")
                                   : fmt::format("cannot write to '{}'", to_text(folder))),
        "Set VULKITE_CACHE_DIR to a folder that can be written.");
  }
  const auto entries = cache.entries();
  const auto sizes = entries | std::views::transform(&DiskCache::Entry::size_bytes);
  return {{"folder", to_text(folder)},
          {"writable", works},
          {"pipelines", entries.size()},
          {"bytes", std::ranges::fold_left(sizes, uint64_t{0}, std::plus{})}};
}

Json environment_json() {
  Json variables = Json::object();
  const auto add = [&](const char* name) {
    if (const auto value = environment_variable(name); !value.empty()) variables[name] = value;
  };
  std::ranges::for_each(kOtherVariables, add);
  std::ranges::for_each(kDriverVariables, add);
  return variables;
}

// The home folder's path usually holds the user's name.
void shorten_home(Json& value, const std::string& home) {
  if (value.is_structured()) {
    for (Json& part : value) shorten_home(part, home);
  } else if (value.is_string()) {
    auto& text = value.get_ref<std::string&>();
    constexpr std::string_view kAroundPath = " :;,'\"()";
    for (size_t at = text.find(home); at != std::string::npos; at = text.find(home, at + 1)) {
      const char next = text[at + home.size()];
      if ((at == 0 || kAroundPath.contains(text[at - 1])) &&
          (next == '\0' || next == '/' || next == '\\' || kAroundPath.contains(next))) {
        text.replace(at, home.size(), "~");
      }
    }
  }
}

}  // namespace

Diagnosis diagnose() {
  Faults faults;
  const DeviceList list = list_devices();
  const Json onnxruntime = examine_onnxruntime(faults);
  const DeviceList choice = find_devices("auto", PowerPreference::kHighPerformance);
  const Json loader = examine_loader(choice.devices.front(), faults);
  if (!loader.is_null()) judge_choice(choice, faults);
  Json directml = Json::object();
  // An app that ships only the Vulkan engine lacks nothing on the GPUs that it drives.
  const bool has_directml = examine_directml(directml);
  Json devices = Json::array();
  for (const ListedDevice& device : list.devices) {
    devices.push_back(examine_device(device, !onnxruntime.is_null(), faults));
    if (const auto& other = device.facts().through_directml; other && has_directml) {
      devices.push_back(examine_device(*other, true, faults));
    }
  }
  const Json cache = examine_cache(faults);

  Json report = {
      {"ok", std::ranges::none_of(faults.list, &Faults::Fault::stops_models)},
      {"faults", faults_json(faults)},
      {"system", describe_system()},
      {"vulkite", {{"path", to_text(own_library_path())}, {"version", VULKITE_VERSION}}},
      {"onnxruntime", onnxruntime},
      {"vulkan_loader", loader},
      {"vulkan_drivers", libraries_json(vulkan_drivers())},
      {"vulkan_layers", libraries_json(vulkan_layers())},
      {"vulkan_devices",
       std::vector(std::from_range, survey_loader().devices | std::views::transform(found_json))},
      {"devices", devices},
      {"skipped", list.skipped},
      {"pipeline_cache", cache},
      {"environment", environment_json()}};
  report.update(directml);
  std::string home = to_text(home_folder());
  while (home.ends_with('/')) home.pop_back();
  if (!home.empty()) shorten_home(report, home);
  return {report.dump(2, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace vulkite::host
