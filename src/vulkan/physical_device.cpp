#include "vulkan/physical_device.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/error.h"
#include "vulkan/allocation.h"
#include "vulkan/handle_import.h"
#include "vulkan/pipeline.h"

namespace vulkite {
namespace {

using Extensions = std::set<std::string, std::less<>>;

Extensions list_extensions(const VulkanFunctions& vk, VkPhysicalDevice handle) {
  Extensions names;
  for (const auto& extension : enumerate<VkExtensionProperties>(
           "vkEnumerateDeviceExtensionProperties", [&](uint32_t* count, auto items) {
             return vk.vkEnumerateDeviceExtensionProperties(handle, nullptr, count, items);
           })) {
    names.emplace(extension.extensionName);
  }
  return names;
}

template <class Properties>
Properties query_properties(const VulkanFunctions& vk, VkPhysicalDevice handle) {
  Properties properties;
  vk::PhysicalDeviceProperties2 root{.pNext = &properties};
  vk.vkGetPhysicalDeviceProperties2(handle, root);
  return properties;
}

template <class Features>
Features query_features(const VulkanFunctions& vk, VkPhysicalDevice handle) {
  Features features;
  vk::PhysicalDeviceFeatures2 root{.pNext = &features};
  vk.vkGetPhysicalDeviceFeatures2(handle, root);
  return features;
}

AdapterKind kind_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
      return AdapterKind::kDiscrete;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
      return AdapterKind::kIntegrated;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
      return AdapterKind::kSoftware;
    default:
      return AdapterKind::kOther;
  }
}

uint32_t count_compute_units(const VulkanFunctions& vk, VkPhysicalDevice handle,
                             const Extensions& extensions, AdapterKind kind) {
  if (extensions.contains(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) {
    return query_properties<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>(vk, handle)
        .shaderSMCount;
  }
  if (extensions.contains(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) {
    return query_properties<vk::PhysicalDeviceShaderCoreProperties2AMD>(vk, handle)
        .activeComputeUnitCount;
  }
  return kind == AdapterKind::kDiscrete ? 32 : 8;
}

// Sets `matrix` and `subgroup_size` if the device has all that the matrix kernels use.
void find_matrix_units(const VulkanFunctions& vk, VkPhysicalDevice handle,
                       const Extensions& extensions, Abilities& abilities) {
  if (!extensions.contains(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME) ||
      !extensions.contains(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME)) {
    return;
  }
  const auto core = query_features<vk::PhysicalDeviceVulkan12Features>(vk, handle);
  const auto control = query_features<vk::PhysicalDeviceSubgroupSizeControlFeatures>(vk, handle);
  const auto sizes = query_properties<vk::PhysicalDeviceSubgroupSizeControlProperties>(vk, handle);
  const auto floats = query_properties<vk::PhysicalDeviceFloatControlsProperties>(vk, handle);
  const auto stages = sizes.requiredSubgroupSizeStages &
                      query_properties<vk::PhysicalDeviceCooperativeMatrixPropertiesKHR>(vk, handle)
                          .cooperativeMatrixSupportedStages;
  const auto needs = {
      core.shaderFloat16,
      core.vulkanMemoryModel,
      control.subgroupSizeControl,
      control.computeFullSubgroups,
      query_features<vk::PhysicalDeviceCooperativeMatrixFeaturesKHR>(vk, handle).cooperativeMatrix,
      floats.shaderRoundingModeRTEFloat16,
      floats.shaderSignedZeroInfNanPreserveFloat16};
  if (std::ranges::contains(needs, VK_FALSE) || !(stages & vk::ShaderStageFlagBits::eCompute)) {
    return;
  }

  const auto shapes = enumerate<VkCooperativeMatrixPropertiesKHR>(
      "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR",
      [&](uint32_t* count, auto items) {
        return vk.vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR(handle, count, items);
      },
      {.sType = VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR});
  const auto takes_halves = [](const auto& shape, VkComponentTypeKHR sums) {
    return shape.scope == VK_SCOPE_SUBGROUP_KHR && shape.AType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
           shape.BType == VK_COMPONENT_TYPE_FLOAT16_KHR && shape.CType == sums &&
           shape.ResultType == sums;
  };
  const auto fits = [](uint32_t size) { return size == 8 || size == kMaxMatrixSize; };
  uint32_t best_volume = 0;
  for (const auto& shape : shapes) {
    // Sums are converted to halves as a matrix, and that type must be listed too.
    const auto holds_results = [&](const auto& other) {
      return takes_halves(other, VK_COMPONENT_TYPE_FLOAT16_KHR) && other.MSize == shape.MSize &&
             other.NSize == shape.NSize;
    };
    const uint32_t volume = shape.MSize * shape.NSize * shape.KSize;
    if (takes_halves(shape, VK_COMPONENT_TYPE_FLOAT32_KHR) && fits(shape.MSize) &&
        fits(shape.NSize) && fits(shape.KSize) && volume > best_volume &&
        std::ranges::any_of(shapes, holds_results)) {
      best_volume = volume;
      abilities.matrix = {.m = shape.MSize, .n = shape.NSize, .k = shape.KSize};
    }
  }
  abilities.subgroup_size = std::clamp(32U, sizes.minSubgroupSize, sizes.maxSubgroupSize);
  abilities.max_workgroup_threads = static_cast<uint32_t>(
      std::min<uint64_t>(abilities.max_workgroup_threads,
                         uint64_t{sizes.maxComputeWorkgroupSubgroups} * abilities.subgroup_size));
}

void describe_memory(const VulkanFunctions& vk, VkPhysicalDevice handle, Adapter& adapter) {
  VkPhysicalDeviceMemoryProperties memory;
  vk.vkGetPhysicalDeviceMemoryProperties(handle, &memory);
  const auto largest_heap_with = [&](VkMemoryPropertyFlags flags) {
    uint64_t largest = 0;
    for (const VkMemoryType& type : std::span(memory.memoryTypes, memory.memoryTypeCount)) {
      if ((type.propertyFlags & flags) != flags) continue;
      largest = std::max(largest, memory.memoryHeaps[type.heapIndex].size);
    }
    return largest;
  };
  adapter.memory_bytes = largest_heap_with(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  // Without resizable BAR the mappable part is a separate heap of 256 MB, too small to rely on.
  adapter.abilities.host_visible_memory =
      largest_heap_with(VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT) == adapter.memory_bytes;
}

bool imports_as_memory(const VulkanFunctions& vk, VkPhysicalDevice handle, const HandleKind& kind) {
  if (kind.memory == 0) return false;
  const VkPhysicalDeviceExternalBufferInfo buffer{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
      .usage = kBufferUsage,
      .handleType = kind.memory};
  VkExternalBufferProperties found{.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
  vk.vkGetPhysicalDeviceExternalBufferProperties(handle, &buffer, &found);
  const VkExternalMemoryFeatureFlags features =
      found.externalMemoryProperties.externalMemoryFeatures;
  return (features & VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT) != 0 &&
         (kind.dedicated || (features & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT) == 0);
}

bool imports_as_semaphore(const VulkanFunctions& vk, VkPhysicalDevice handle,
                          const HandleKind& kind) {
  if (kind.semaphore == 0) return false;
  const vk::SemaphoreTypeCreateInfo timeline{.semaphoreType = vk::SemaphoreType::eTimeline};
  const VkPhysicalDeviceExternalSemaphoreInfo semaphore{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
      .pNext = &timeline,
      .handleType = kind.semaphore};
  VkExternalSemaphoreProperties found{.sType = VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  vk.vkGetPhysicalDeviceExternalSemaphoreProperties(handle, &semaphore, &found);
  return (found.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT) != 0;
}

void find_imports(const VulkanFunctions& vk, VkPhysicalDevice handle, const Extensions& extensions,
                  Abilities& abilities) {
  for (const HandleKind& kind : kHandleKinds) {
    if (kind.on_windows != kIsWindows) continue;
    if (extensions.contains(kMemoryImportExtension) && imports_as_memory(vk, handle, kind)) {
      abilities.memory_imports.push_back(kind.type);
    }
    if (extensions.contains(kSemaphoreImportExtension) && imports_as_semaphore(vk, handle, kind)) {
      abilities.semaphore_imports.push_back(kind.type);
    }
  }
}

void choose_queue_family(const VulkanFunctions& vk, const std::string& name,
                         PhysicalDevice& physical) {
  const auto families = enumerate<VkQueueFamilyProperties>(
      "vkGetPhysicalDeviceQueueFamilyProperties", [&](uint32_t* count, auto items) {
        vk.vkGetPhysicalDeviceQueueFamilyProperties(physical.handle, count, items);
        return VK_SUCCESS;
      });
  const auto first_without = [&](VkQueueFlags unwanted) {
    return std::ranges::find(families, VK_QUEUE_COMPUTE_BIT, [&](const auto& family) {
      return family.queueFlags & (VK_QUEUE_COMPUTE_BIT | unwanted);
    });
  };
  // The same dispatches take up to 40% longer on the graphics queue (H100, driver 580).
  auto found = first_without(VK_QUEUE_GRAPHICS_BIT);
  if (found == families.end()) found = first_without(0);
  if (found == families.end()) fail(ErrorCode::kUnsupported, "{} has no compute queue", name);
  physical.queue_family = static_cast<uint32_t>(found - families.begin());
  physical.timestamp_bits = found->timestampValidBits;
}

}  // namespace

std::string driver_name(const VulkanFunctions& vk, VkPhysicalDevice handle) {
  const auto driver = query_properties<vk::PhysicalDeviceDriverProperties>(vk, handle);
  return fmt::format("{} {}", driver.driverName.data(), driver.driverInfo.data());
}

DescribedDevice describe_device(const VulkanFunctions& vk, VkPhysicalDevice handle) {
  VkPhysicalDeviceProperties core;
  vk.vkGetPhysicalDeviceProperties(handle, &core);
  const std::string name = core.deviceName;
  if (core.apiVersion < VK_API_VERSION_1_2) {
    fail(ErrorCode::kUnsupported, "{} offers Vulkan {}.{} and 1.2 is needed; update its driver",
         name, VK_API_VERSION_MAJOR(core.apiVersion), VK_API_VERSION_MINOR(core.apiVersion));
  }
  const Extensions extensions = list_extensions(vk, handle);
  const auto v11 = query_properties<vk::PhysicalDeviceVulkan11Properties>(vk, handle);
  const auto v12 = query_properties<vk::PhysicalDeviceVulkan12Properties>(vk, handle);
  const VkPhysicalDeviceLimits& limits = core.limits;
  if (limits.maxPerStageDescriptorStorageBuffers < kBindingCount) {
    fail(ErrorCode::kUnsupported, "{} gives a shader {} storage buffers, and {} are needed", name,
         limits.maxPerStageDescriptorStorageBuffers, kBindingCount);
  }

  PhysicalDevice physical{
      .handle = handle,
      .timestamp_period_ns = limits.timestampPeriod,
      .portability_subset = extensions.contains("VK_KHR_portability_subset"),
      .compiler_identity = fmt::format("{:x} {:x} {:x} {:02x}", core.vendorID, core.deviceID,
                                       core.driverVersion, fmt::join(core.pipelineCacheUUID, ""))};
  choose_queue_family(vk, name, physical);

  const AdapterKind kind = kind_of(core.deviceType);
  Adapter adapter{
      .id = fmt::format("{:02x}", fmt::join(v11.deviceUUID, "")),
      .name = name,
      .driver = driver_name(vk, handle),
      .kind = kind,
      .vendor_id = core.vendorID,
      .device_id = core.deviceID,
      .abilities = {
          .compute_units = count_compute_units(vk, handle, extensions, kind),
          .compiles_slowly = kind == AdapterKind::kSoftware,
          .max_workgroup_threads =
              std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
          .max_shared_bytes = limits.maxComputeSharedMemorySize,
          .max_workgroups = limits.maxComputeWorkGroupCount[0],
          .max_buffer_range_bytes = limits.maxStorageBufferRange,
          .max_allocation_bytes = v11.maxMemoryAllocationSize,
          .update_after_bind = query_features<vk::PhysicalDeviceVulkan12Features>(vk, handle)
                                   .descriptorBindingStorageBufferUpdateAfterBind == VK_TRUE,
          .keeps_special_values = v12.shaderSignedZeroInfNanPreserveFloat32 == VK_TRUE,
          .timestamps = physical.timestamp_bits > 0}};
  if (v11.deviceLUIDValid == VK_TRUE) adapter.luid = std::bit_cast<uint64_t>(v11.deviceLUID);
  describe_memory(vk, handle, adapter);
  find_imports(vk, handle, extensions, adapter.abilities);
  find_matrix_units(vk, handle, extensions, adapter.abilities);
  return {.adapter = std::move(adapter), .physical = std::move(physical)};
}

}  // namespace vulkite
