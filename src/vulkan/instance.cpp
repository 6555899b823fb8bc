#include "vulkan/instance.h"

#include <algorithm>

#include "base/environment.h"
#include "base/error.h"
#include "base/shared_library.h"
#include "vulkan/device.h"
#include "vulkan/mask.h"
#include "vulkan/physical_device.h"

namespace vulkite {
namespace {

PFN_vkGetInstanceProcAddr load_vulkan() {
  try {
    return SharedLibrary(kVulkanLoaderName)
        .function<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr");
  } catch (const Error& error) {
    fail(ErrorCode::kNotFound, "the Vulkan loader is not installed ({})", error.what());
  }
}

void create_instance(Instance::Handles& handles,
                     const VkDebugUtilsMessengerCreateInfoEXT* listener = nullptr) {
  VulkanFunctions& vk = handles.vk;
  vk.init(load_vulkan());
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "vulkite",
                                      .apiVersion = VK_API_VERSION_1_2};
  const char* const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = listener,
                                  .pApplicationInfo = &application,
                                  .enabledExtensionCount = listener != nullptr ? 1U : 0U,
                                  .ppEnabledExtensionNames = &extension};
  VkInstance instance = VK_NULL_HANDLE;
  check(vk.vkCreateInstance(&info, nullptr, &instance), "vkCreateInstance");
  vk.init(instance, vk.vkGetInstanceProcAddr);
  handles.instance = {instance, [&vk](VkInstance owned) { vk.vkDestroyInstance(owned, nullptr); }};
}

std::vector<VkPhysicalDevice> physical_devices(const Instance::Handles& handles) {
  return enumerate<VkPhysicalDevice>(
      "vkEnumeratePhysicalDevices", [&](uint32_t* count, auto items) {
        const VkResult result =
            handles.vk.vkEnumeratePhysicalDevices(handles.instance.get(), count, items);
        // The loader's answer when drivers are installed but none finds its hardware.
        if (result != VK_ERROR_INITIALIZATION_FAILED) return result;
        *count = 0;
        return VK_SUCCESS;
      });
}

void list_adapters(Instance::Handles& handles, AdapterList& list) {
  const auto found = physical_devices(handles);
  if (found.empty()) fail(ErrorCode::kNotFound, "no Vulkan driver found a device");

  std::vector<std::string> software;
  for (VkPhysicalDevice handle : found) {
    try {
      auto [adapter, physical] = describe_device(handles.vk, handle);
      if (adapter.kind == AdapterKind::kSoftware && !allows_software_devices()) {
        software.push_back(
            fmt::format("{} is a software Vulkan device; set VULKITE_ALLOW_SOFTWARE=1 to use it",
                        adapter.name));
        continue;
      }
      apply_mask(environment_variable("VULKITE_MASK"), adapter.abilities);
      // A driver that is installed twice lists its device twice.
      if (handles.physical_devices.emplace(adapter.id, std::move(physical)).second) {
        list.usable.push_back(std::move(adapter));
      }
    } catch (const Error& error) {
      list.skipped.emplace_back(error.what());
    }
  }
  // Mesa brings one to most machines, and beside a GPU it is no loss.
  if (list.usable.empty()) list.skipped.append_range(software);
  std::ranges::stable_sort(list.usable, {}, [](const Adapter& adapter) {
    return std::pair(adapter.kind, ~adapter.memory_bytes);
  });
}

VkBool32 keep_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                      VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                      const VkDebugUtilsMessengerCallbackDataEXT* data, void* state) noexcept try {
  auto& survey = *static_cast<LoaderSurvey*>(state);
  auto& kept =
      severity == VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT ? survey.errors : survey.warnings;
  if (!std::ranges::contains(kept, data->pMessage)) kept.emplace_back(data->pMessage);
  return VK_FALSE;
} catch (const std::bad_alloc&) {
  return VK_FALSE;
}

LoaderSurvey take_survey() {
  LoaderSurvey survey;
  const VkDebugUtilsMessengerCreateInfoEXT listener{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT,
      .pfnUserCallback = keep_message,
      .pUserData = &survey};
  try {
    Instance::Handles handles;
    create_instance(handles, &listener);
    for (VkPhysicalDevice handle : physical_devices(handles)) {
      VkPhysicalDeviceProperties core;
      handles.vk.vkGetPhysicalDeviceProperties(handle, &core);
      survey.devices.push_back(
          {.name = core.deviceName,
           .driver = core.apiVersion >= VK_API_VERSION_1_2 ? driver_name(handles.vk, handle) : "",
           .api_version = core.apiVersion});
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): Instance::adapters() has the cause
  }
  return survey;
}

}  // namespace

const LoaderSurvey& survey_loader() {
  static const LoaderSurvey survey = take_survey();
  return survey;
}

Instance& Instance::shared() {
  static auto* const instance = new Instance;
  return *instance;
}

Instance::Instance() : handles_(std::make_unique<Handles>()) {
  try {
    create_instance(*handles_);
    list_adapters(*handles_, adapters_);
  } catch (const Error& error) {
    adapters_.skipped.emplace_back(error.what());
  }
}

std::shared_ptr<Device> Instance::open(const Adapter& adapter) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Device>& device = devices_[adapter.id];
  if (!device || device->lost()) device = std::make_shared<Device>(*this, adapter);
  return device;
}

std::shared_ptr<Device> Instance::find_open(const Adapter& adapter) {
  const std::scoped_lock lock(mutex_);
  return devices_[adapter.id];
}

}  // namespace vulkite
