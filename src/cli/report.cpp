#include "cli/report.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace vulkite::cli {
namespace {

constexpr size_t kMaxNodesInWarning = 5;

bool is_on_cpu(const Model& model) {
  return vulkite_device_get_kind(model.device()) == VULKITE_DEVICE_CPU;
}

std::vector<std::string> skipped_devices(const Model& model) {
  return collect<std::string>(model.session(), vulkite_session_skipped_count,
                              vulkite_session_skipped);
}

std::vector<const vulkite_node_info*> declined_nodes(const Model& model) {
  return collect<const vulkite_node_info*>(model.session(), vulkite_session_declined_node_count,
                                           vulkite_session_declined_node);
}

}  // namespace

void print_json(const Json& report) {
  // Paths and a model's names need not be UTF-8.
  fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

std::string kind_name(const vulkite_device* device) {
  switch (vulkite_device_get_kind(device)) {
    case VULKITE_DEVICE_CPU:
      return "cpu";
    case VULKITE_DEVICE_DISCRETE_GPU:
      return "discrete";
    case VULKITE_DEVICE_INTEGRATED_GPU:
      return "integrated";
    case VULKITE_DEVICE_SOFTWARE_GPU:
      return "software";
    default:
      return "other";
  }
}

Json device_json(const vulkite_device* device) {
  return {{"id", vulkite_device_id(device)},
          {"name", vulkite_device_name(device)},
          {"kind", kind_name(device)},
          {"driver", vulkite_device_driver(device)},
          {"memory_bytes", vulkite_device_memory_bytes(device)}};
}

Json placement_json(const Model& model) {
  Json declined = Json::array();
  for (const vulkite_node_info* node : declined_nodes(model)) {
    declined.push_back({{"name", vulkite_node_info_name(node)},
                        {"op_type", vulkite_node_info_op_type(node)},
                        {"reason", vulkite_node_info_reason(node)}});
  }
  return {{"device", device_json(model.device())},
          {"skipped", skipped_devices(model)},
          {"claimed_nodes", vulkite_session_claimed_node_count(model.session())},
          {"declined_nodes", declined}};
}

void print_placement(const Model& model) {
  if (is_on_cpu(model)) {
    fmt::print("Device: CPU, through ONNX Runtime's own provider\n");
    return;
  }
  const size_t claimed = vulkite_session_claimed_node_count(model.session());
  fmt::print("Device: {} [Vulkan, {}], running {} of {} nodes\n",
             vulkite_device_name(model.device()), kind_name(model.device()), claimed,
             claimed + vulkite_session_declined_node_count(model.session()));
}

void print_start_up(double load_milliseconds, double first_run_milliseconds) {
  fmt::print("Time:   {:.1f} ms to load, {:.1f} ms for the first run\n", load_milliseconds,
             first_run_milliseconds);
}

void warn_of_fallback(const Model& model) {
  const auto skipped = skipped_devices(model);
  if (!skipped.empty()) {
    fmt::print(stderr, "vulkite: using {}: {}\n",
               is_on_cpu(model) ? "the CPU, as there is no usable Vulkan GPU"
                                : vulkite_device_name(model.device()),
               fmt::join(skipped, "; "));
  }
  const auto declined = declined_nodes(model);
  for (const auto* node :
       std::span(declined).first(std::min(declined.size(), kMaxNodesInWarning))) {
    fmt::print(stderr, "vulkite: {} '{}' runs on the CPU: {}\n", vulkite_node_info_op_type(node),
               vulkite_node_info_name(node), vulkite_node_info_reason(node));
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
