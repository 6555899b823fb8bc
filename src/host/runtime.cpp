#include "host/runtime.h"

#include <span>

#include "base/error.h"
#include "base/paths.h"
#include "host/library_search.h"
#include "provider/factory.h"
#include "provider/placement.h"

namespace vulkite::host {
namespace {

// What matters comes back as a status or as the placement.
void ORT_API_CALL discard_log(void* /*state*/, OrtLoggingLevel /*severity*/,
                              const char* /*category*/, const char* /*id*/,
                              const char* /*location*/, const char* /*message*/) {}

std::span<const OrtEpDevice* const> ep_devices(const OrtEnv* environment) {
  const OrtEpDevice* const* devices = nullptr;
  size_t count = 0;
  check(ort().GetEpDevices(environment, &devices, &count));
  return {devices, count};
}

void register_provider(OrtEnv* environment, const char* name) {
  const std::filesystem::path library = provider_library_path();
  check(ort().RegisterExecutionProviderLibrary(environment, name, library.c_str()),
        fmt::format("cannot register the provider '{}'", to_text(library)));
}

}  // namespace

std::shared_ptr<Runtime> Runtime::shared() {
  // Holders are counted under a lock. With a weak_ptr, a new runtime could be made while the old
  // one was still ending.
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

const OrtEpDevice* Runtime::find_listed(const ListedDevice& gpu) const {
  for (const OrtEpDevice* device : ep_devices(environment())) {
    const Adapter* adapter = provider::Factory::adapter_of(ort().EpDevice_Device(device));
    if (adapter != nullptr && gpu.has_id(adapter->id)) return device;
  }
  return nullptr;
}

const OrtEpDevice* Runtime::provider_device(const ListedDevice& gpu) {
  const std::scoped_lock lock(mutex_);
  if (const OrtEpDevice* device = find_listed(gpu)) return device;
  register_provider(environment(), provider::host_registration_name().c_str());
  if (const OrtEpDevice* device = find_listed(gpu)) return device;
  fail(ErrorCode::kNotFound, "ONNX Runtime does not list the device '{}'", gpu.name());
}

void Runtime::register_for_genai() {
  const std::scoped_lock lock(mutex_);
  for (const OrtEpDevice* device : ep_devices(environment())) {
    if (ort().EpDevice_EpName(device) == std::string_view(kGenAiProviderName)) return;
  }
  register_provider(environment(), kGenAiProviderName);
}

const OrtMemoryInfo* Runtime::memory_info(const ListedDevice& gpu) {
  return ort().EpDevice_MemoryInfo(provider_device(gpu), OrtDeviceMemoryType_DEFAULT);
}

}  // namespace vulkite::host
