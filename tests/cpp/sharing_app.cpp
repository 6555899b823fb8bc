#include "sharing_app.h"

#include <unistd.h>

#include <algorithm>

#include "vulkan/allocation.h"

using namespace vulkite;

namespace {

int export_memory(const Device::Context& context) {
  VkPhysicalDeviceMemoryProperties properties;
  context.vk.vkGetPhysicalDeviceMemoryProperties(context.physical.handle, &properties);
  const std::span types(properties.memoryTypes);
  const auto local = std::ranges::find_if(types, [](const VkMemoryType& type) {
    return (type.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
  });
  const vk::ExportMemoryAllocateInfo shared{.handleTypes =
                                                vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd};
  const auto memory = context.create(
      "vkAllocateMemory", context.vk.vkAllocateMemory, context.vk.vkFreeMemory,
      VkMemoryAllocateInfo{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                           .pNext = &shared,
                           .allocationSize = SharingApp::kBytes,
                           .memoryTypeIndex = static_cast<uint32_t>(local - types.begin())});
  const vk::MemoryGetFdInfoKHR info{.memory = vk::DeviceMemory(memory.get()),
                                    .handleType = vk::ExternalMemoryHandleTypeFlagBits::eOpaqueFd};
  int descriptor = -1;
  check(context.vk.vkGetMemoryFdKHR(context.device.get(), info, &descriptor), "vkGetMemoryFdKHR");
  return descriptor;
}

int export_semaphore(const Device::Context& context) {
  constexpr auto kType = vk::ExternalSemaphoreHandleTypeFlagBits::eOpaqueFd;
  const vk::SemaphoreTypeCreateInfo timeline{.semaphoreType = vk::SemaphoreType::eTimeline};
  const vk::ExportSemaphoreCreateInfo shared{.pNext = &timeline, .handleTypes = kType};
  const auto semaphore = context.create(
      "vkCreateSemaphore", context.vk.vkCreateSemaphore, context.vk.vkDestroySemaphore,
      VkSemaphoreCreateInfo{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &shared});
  const vk::SemaphoreGetFdInfoKHR info{.semaphore = vk::Semaphore(semaphore.get()),
                                       .handleType = kType};
  int descriptor = -1;
  check(context.vk.vkGetSemaphoreFdKHR(context.device.get(), info, &descriptor),
        "vkGetSemaphoreFdKHR");
  return descriptor;
}

}  // namespace

// This program's copy of the Vulkan folder is apart from the one in libvulkite.so. A descriptor
// keeps what it was exported from, and the app reaches that by importing it again.
struct SharingApp::State {
  std::shared_ptr<Device> device =
      Instance::shared().open(Instance::shared().adapters().usable.at(0));
  int memory_descriptor = export_memory(device->context());
  int semaphore_descriptor = export_semaphore(device->context());
  Buffer buffer{device, ExternalMemory{.handle = {HandleType::kOpaqueFd, memory_descriptor},
                                       .size_bytes = kBytes}};
  ExternalSemaphore semaphore{device, {HandleType::kOpaqueFd, semaphore_descriptor}};
};

SharingApp::SharingApp() : state_(std::make_unique<State>()) {}

SharingApp::~SharingApp() {
  close(state_->memory_descriptor);
  close(state_->semaphore_descriptor);
}

int SharingApp::memory_descriptor() const { return state_->memory_descriptor; }

int SharingApp::semaphore_descriptor() const { return state_->semaphore_descriptor; }

void SharingApp::write(std::span<const float> values) {
  state_->buffer.upload(0, std::as_bytes(values));
}

std::vector<float> SharingApp::read() {
  std::vector<float> values(kFloats);
  state_->buffer.download(0, std::as_writable_bytes(std::span(values)));
  return values;
}

void SharingApp::signal(uint64_t value) { state_->semaphore.signal(value); }

bool SharingApp::wait(uint64_t value, int milliseconds) {
  return state_->semaphore.wait(value, Clock::now() + std::chrono::milliseconds(milliseconds));
}
