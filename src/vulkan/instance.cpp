#include "vulkan/instance.h"

#include <algorithm>
#include <ranges>

#include "base/environment.h"
#include "base/error.h"
#include "base/shared_library.h"
#include "vulkan/device.h"
#include "vulkan/physical_device.h"

namespace vulkite {
namespace {

PFN_vkGetInstanceProcAddr load_vulkan() {
  try {
    return SharedLibrary("libvulkan.so.1")
        .function<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr");
  } catch (const Error& error) {
    fail(ErrorCode::kNotFound, "the Vulkan loader is not installed ({})", error.what());
  }
}

void create_instance(Instance::Handles& handles) {
  VulkanFunctions& vk = handles.vk;
  vk.init(load_vulkan());
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "vulkite",
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check(vk.vkCreateInstance(&info, nullptr, &instance), "vkCreateInstance");
  vk.init(instance, vk.vkGetInstanceProcAddr);
  handles.instance = {instance, [&vk](VkInstance owned) { vk.vkDestroyInstance(owned, nullptr); }};
}

void apply_mask(Abilities& abilities) {
  const std::string mask = environment_variable("VULKITE_MASK");
  for (const auto part : std::views::split(mask, ',')) {
    const std::string_view name(part.begin(), part.end());
    if (name == "cooperative_matrix") {
      abilities.matrix.reset();
    } else if (name == "matrix_lanes") {
      abilities.matrix_lanes = false;
    } else if (name == "update_after_bind") {
      abilities.update_after_bind = false;
    } else if (name == "host_visible_memory") {
      abilities.host_visible_memory = false;
    } else {
      fail(ErrorCode::kInvalidArgument,
           "VULKITE_MASK names '{}'; it takes cooperative_matrix, matrix_lanes, "
           "update_after_bind and host_visible_memory",
           name);
    }
  }
}

void list_adapters(Instance::Handles& handles, AdapterList& list) {
  const auto found =
      enumerate<VkPhysicalDevice>("vkEnumeratePhysicalDevices", [&](uint32_t* count, auto items) {
        const VkResult result =
            handles.vk.vkEnumeratePhysicalDevices(handles.instance.get(), count, items);
        // The loader's answer when drivers are installed but none finds its hardware.
        if (result != VK_ERROR_INITIALIZATION_FAILED) return result;
        *count = 0;
        return VK_SUCCESS;
      });
  if (found.empty()) fail(ErrorCode::kNotFound, "no Vulkan driver found a device");

  for (VkPhysicalDevice handle : found) {
    try {
      auto [adapter, physical] = describe_device(handles.vk, handle);
      if (adapter.kind == AdapterKind::kSoftware &&
          environment_variable("VULKITE_ALLOW_SOFTWARE") != "1") {
        fail(ErrorCode::kUnsupported,
             "{} is a software Vulkan device; set VULKITE_ALLOW_SOFTWARE=1 to use it",
             adapter.name);
      }
      apply_mask(adapter.abilities);
      // A driver that is installed twice lists its device twice.
      if (handles.physical_devices.emplace(adapter.id, std::move(physical)).second) {
        list.usable.push_back(std::move(adapter));
      }
    } catch (const Error& error) {
      list.skipped.emplace_back(error.what());
    }
  }
  std::ranges::stable_sort(list.usable, {}, [](const Adapter& adapter) {
    return std::pair(adapter.kind, ~adapter.memory_bytes);
  });
}

}  // namespace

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
