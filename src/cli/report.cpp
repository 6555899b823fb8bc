#include "cli/report.h"

#include <fmt/ranges.h>

#include <ranges>

namespace vulkite::cli {
namespace {

constexpr size_t kMaxNodesInWarning = 5;

}  // namespace

void print_json(const Json& report) {
  // Paths and a model's names need not be UTF-8.
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

std::string kind_name(const Device& device) {
  switch (device.kind()) {
    case VULKITE_DEVICE_CPU:
      return "cpu";
    case VULKITE_DEVICE_DISCRETE_GPU:
      return "discrete";
    case VULKITE_DEVICE_INTEGRATED_GPU:
      return "integrated";
    case VULKITE_DEVICE_SOFTWARE_GPU:
      return "software";
    case VULKITE_DEVICE_NPU:
      return "npu";
    default:
      return "other";
  }
}

std::string api_name(const Device& device) {
  return device.api() == VULKITE_API_DIRECTML ? "DirectML" : "Vulkan";
}

Json device_json(const Device& device) {
  const auto directml = device.through_directml();
  return {{"id", device.id()},
          {"name", device.name()},
          {"kind", kind_name(device)},
          {"api", device.api() == VULKITE_API_NONE ? Json() : Json(api_name(device))},
          {"directml_id", directml ? Json(directml->id()) : Json()},
          {"driver", device.driver()},
          {"memory_bytes", device.memory_bytes()}};
}

Json placement_json(const Session& model) {
  Json declined = Json::array();
  for (const NodeInfo& node : model.declined_nodes()) {
    declined.push_back({{"name", node.name}, {"op_type", node.op_type}, {"reason", node.reason}});
  }
  return {{"device", device_json(model.device())},
          {"skipped", model.skipped()},
          {"claimed_nodes", model.claimed_node_count()},
          {"declined_nodes", declined}};
}

void print_placement(const Session& model) {
  if (is_on_cpu(model)) {
    fmt::print("Device: CPU, through ONNX Runtime's own provider\n");
    return;
  }
  const size_t claimed = model.claimed_node_count();
  fmt::print("Device: {} [{}, {}], running {} of {} nodes\n", model.device().name(),
             api_name(model.device()), kind_name(model.device()), claimed,
             claimed + model.declined_nodes().size());
}

void print_start_up(double load_milliseconds, double first_run_milliseconds) {
  fmt::print("Time:   {:.1f} ms to load, {:.1f} ms for the first run\n", load_milliseconds,
             first_run_milliseconds);
}

void warn_of_fallback(const Session& model) {
  const auto skipped = model.skipped();
  if (!skipped.empty()) {
    fmt::print(
        stderr, "vulkite: using {}: {}\n",
        is_on_cpu(model) ? "the CPU, as there is no usable Vulkan GPU" : model.device().name(),
        fmt::join(skipped, "; "));
  }
  const auto declined = model.declined_nodes();
  for (const NodeInfo& node : declined | std::views::take(kMaxNodesInWarning)) {
    fmt::print(stderr, "vulkite: {} '{}' runs on the CPU: {}\n", node.op_type, node.name,
               node.reason);
  }
  if (declined.size() > kMaxNodesInWarning) {
    fmt::print(stderr, "vulkite: {} nodes in all run on the CPU; `vulkite explain` lists them\n",
               declined.size());
  }
}

Json array_json(const std::string& name, const Array& array) {
  return {{"name", name}, {"type", element_name(array.type)}, {"shape", array.shape}};
}

std::string array_text(const std::string& name, const Array& array) {
  return fmt::format("{}, {} {}", name, element_name(array.type), array.shape);
}

Json inputs_json(std::span<const ValueInfo> declared, std::span<const Array> arrays) {
  Json inputs = Json::array();
  for (size_t index = 0; index < arrays.size(); ++index) {
    inputs.push_back(array_json(declared[index].name, arrays[index]));
  }
  return inputs;
}

void print_inputs(std::span<const ValueInfo> declared, std::span<const Array> arrays) {
  for (size_t index = 0; index < arrays.size(); ++index) {
    fmt::print("Input:  {}\n", array_text(declared[index].name, arrays[index]));
  }
}

}  // namespace vulkite::cli
