#include "vulkan/device.h"

#include <array>

#include "vulkan/context.h"
#include "vulkan/handle_import.h"
#include "vulkan/queue.h"
#include "vulkan/staging.h"

namespace vulkite {
namespace {

// Small, so that memory held but unused stays small; larger buffers get a block of their own.
constexpr VkDeviceSize kMemoryBlockBytes = VkDeviceSize{16} << 20U;

VkDevice create_device(const VulkanFunctions& vk, const PhysicalDevice& physical,
                       const Abilities& abilities) {
  std::vector<const char*> extensions;
  if (physical.portability_subset) extensions.push_back("VK_KHR_portability_subset");
  if (!abilities.memory_imports.empty()) extensions.push_back(kMemoryImportExtension);
  if (!abilities.semaphore_imports.empty()) extensions.push_back(kSemaphoreImportExtension);
  vk::PhysicalDeviceVulkan12Features core{.descriptorBindingStorageBufferUpdateAfterBind =
                                              abilities.update_after_bind ? VK_TRUE : VK_FALSE,
                                          .timelineSemaphore = VK_TRUE};
  vk::PhysicalDeviceCooperativeMatrixFeaturesKHR matrix{.cooperativeMatrix = VK_TRUE};
  vk::PhysicalDeviceSubgroupSizeControlFeatures subgroups{.subgroupSizeControl = VK_TRUE,
                                                          .computeFullSubgroups = VK_TRUE};
  if (abilities.matrix) {
    extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
    extensions.push_back(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
    core.shaderFloat16 = core.vulkanMemoryModel = VK_TRUE;
    extend(core, matrix);
    extend(core, subgroups);
  }
  const float priority = 0.5F;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = physical.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &core,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                .ppEnabledExtensionNames = extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  check(vk.vkCreateDevice(physical.handle, &info, nullptr, &device), "vkCreateDevice");
  return device;
}

Owned<VmaAllocator> create_allocator(const Device::Context& context, VkInstance instance) {
  const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = context.vk.vkGetInstanceProcAddr,
                                     .vkGetDeviceProcAddr = context.vk.vkGetDeviceProcAddr};
  const VmaAllocatorCreateInfo info{.physicalDevice = context.physical.handle,
                                    .device = context.device.get(),
                                    .preferredLargeHeapBlockSize = kMemoryBlockBytes,
                                    .pVulkanFunctions = &functions,
                                    .instance = instance,
                                    .vulkanApiVersion = VK_API_VERSION_1_2};
  VmaAllocator allocator = VK_NULL_HANDLE;
  check(vmaCreateAllocator(&info, &allocator), "vmaCreateAllocator");
  return context.keep(allocator, vmaDestroyAllocator);
}

Owned<VkDescriptorSetLayout> create_set_layout(const Device::Context& context) {
  std::array<VkDescriptorSetLayoutBinding, kBindingCount> bindings{};
  for (uint32_t index = 0; index < kBindingCount; ++index) {
    bindings[index] = {.binding = index,
                       .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                       .descriptorCount = 1,
                       .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
  }
  VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                       .bindingCount = kBindingCount,
                                       .pBindings = bindings.data()};
  std::array<VkDescriptorBindingFlags, kBindingCount> flags{};
  flags.fill(VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT);
  VkDescriptorSetLayoutBindingFlagsCreateInfo late{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO,
      .bindingCount = kBindingCount,
      .pBindingFlags = flags.data()};
  if (context.adapter.abilities.update_after_bind) {
    info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
    extend(info, late);
  }
  return context.create("vkCreateDescriptorSetLayout", context.vk.vkCreateDescriptorSetLayout,
                        context.vk.vkDestroyDescriptorSetLayout, info);
}

Owned<VkPipelineLayout> create_pipeline_layout(const Device::Context& context) {
  const VkPushConstantRange range{.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .size = (1 + kMaxParameterWords) * sizeof(uint32_t)};
  VkDescriptorSetLayout set_layout = context.set_layout.get();
  return context.create(
      "vkCreatePipelineLayout", context.vk.vkCreatePipelineLayout,
      context.vk.vkDestroyPipelineLayout,
      VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                 .setLayoutCount = 1,
                                 .pSetLayouts = &set_layout,
                                 .pushConstantRangeCount = 1,
                                 .pPushConstantRanges = &range});
}

}  // namespace

Device::Context::Context(const Instance::Handles& instance, const Adapter& adapter)
    : adapter(adapter), physical(instance.physical_devices.at(adapter.id)), vk(instance.vk) {
  device = keep(create_device(vk, physical, adapter.abilities),
                [this](VkDevice owned) { vk.vkDestroyDevice(owned, nullptr); });
  vk.init(vk::Device(device.get()));
  allocator = create_allocator(*this, instance.instance.get());
  set_layout = create_set_layout(*this);
  pipeline_layout = create_pipeline_layout(*this);
  queue = std::make_unique<Queue>(*this);
}

Device::Context::~Context() = default;

Owned<VkCommandPool> Device::Context::create_command_pool() const {
  return create("vkCreateCommandPool", vk.vkCreateCommandPool, vk.vkDestroyCommandPool,
                VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = physical.queue_family});
}

VkCommandBuffer Device::Context::allocate_commands(VkCommandPool pool) const {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool,
                                         .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                         .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(vk.vkAllocateCommandBuffers(device.get(), &info, &commands), "vkAllocateCommandBuffers");
  return commands;
}

Device::Device(const Instance& instance, Adapter adapter)
    : adapter_(std::move(adapter)),
      context_(std::make_unique<Context>(instance.handles(), adapter_)) {}

Device::~Device() = default;

bool Device::lost() const { return context_->queue->lost(); }

bool Device::wait(Ticket ticket, Deadline deadline) const {
  return context_->queue->wait(ticket, deadline);
}

uint64_t Device::held_bytes() const {
  VmaTotalStatistics statistics;
  vmaCalculateStatistics(context_->allocator.get(), &statistics);
  return statistics.total.statistics.blockBytes;
}

}  // namespace vulkite
