#include "host/runtime.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "host/library_search.h"

namespace vulkite::host {
namespace {

// Not the provider's name: the app may have registered the library under that itself.
constexpr const char* kRegistrationName = "vulkite-host";

// What matters comes back as a status or as the placement.
void ORT_API_CALL discard_log(void* /*state*/, OrtLoggingLevel /*severity*/,
                              const char* /*category*/, const char* /*id*/,
                              const char* /*location*/, const char* /*message*/) {}

std::vector<const OrtEpDevice*> all_provider_devices(const OrtEnv* environment) {
  const OrtEpDevice* const* devices = nullptr;
  size_t count = 0;
  check(ort().GetEpDevices(environment, &devices, &count));
  const std::span all(devices, count);
  return {all.begin(), all.end()};
}

}  // namespace

std::shared_ptr<Runtime> Runtime::shared() {
  // Holders are counted under a lock. With a weak_ptr, a new runtime could register its name
  // while the old one was still unregistering it.
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Runtime> runtime;
    size_t holders = 0;
  };
  static auto* const slot = new Slot;  // never destroyed: holders may outlive static objects

  std::unique_lock lock(slot->mutex);
  if (!slot->runtime) slot->runtime = std::make_unique<Runtime>();
  ++slot->holders;
  lock.unlock();
  return {slot->runtime.get(), [](Runtime*) {
            const std::scoped_lock release_lock(slot->mutex);
            if (--slot->holders == 0) slot->runtime.reset();
          }};
}

Runtime::Runtime() {
  OrtEnv* environment = nullptr;
  check(ort().CreateEnvWithCustomLogger(discard_log, nullptr, ORT_LOGGING_LEVEL_FATAL, "vulkite",
                                        &environment));
  environment_.reset(environment);
  check(ort().DisableTelemetryEvents(environment));
}

Runtime::~Runtime() {
  if (!registered_) return;
  ort().ReleaseStatus(ort().UnregisterExecutionProviderLibrary(environment(), kRegistrationName));
}

void Runtime::register_provider() {
  const auto before = all_provider_devices(environment());
  check(ort().RegisterExecutionProviderLibrary(environment(), kRegistrationName,
                                               own_library_path().c_str()),
        "cannot register the provider");
  registered_ = true;
  provider_devices_ = all_provider_devices(environment());
  std::erase_if(provider_devices_,
                [&](const OrtEpDevice* device) { return std::ranges::contains(before, device); });
}

const OrtEpDevice* Runtime::provider_device(const ListedDevice& gpu) {
  const std::scoped_lock lock(mutex_);
  if (!registered_) register_provider();
  for (const OrtEpDevice* device : provider_devices_) {
    const char* id = ort().GetKeyValue(ort().EpDevice_EpMetadata(device), "id");
    if (id != nullptr && gpu.has_id(id)) return device;
  }
  fail(ErrorCode::kNotFound, "ONNX Runtime does not list the device '{}'", gpu.name());
}

const OrtMemoryInfo* Runtime::memory_info(const ListedDevice& gpu) {
  return ort().EpDevice_MemoryInfo(provider_device(gpu), OrtDeviceMemoryType_DEFAULT);
}

OrtAllocator* Runtime::allocator(const ListedDevice& device) {
  if (device.is_cpu()) return host_allocator();
  const OrtEpDevice* listed = provider_device(device);
  const OrtMemoryInfo* info = memory_info(device);
  const std::scoped_lock lock(mutex_);
  OrtAllocator* allocator = nullptr;
  check(ort().GetSharedAllocator(environment(), info, &allocator));
  // Up to 1.26, registering several devices leaves them without one.
  if (allocator == nullptr) {
    check(ort().CreateSharedAllocator(environment(), listed, OrtDeviceMemoryType_DEFAULT,
                                      OrtDeviceAllocator, nullptr, &allocator));
  }
  return allocator;
}

}  // namespace vulkite::host
