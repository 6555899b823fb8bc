#include "provider/factory.h"

#include <algorithm>
#include <initializer_list>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "provider/allocator.h"
#include "provider/data_transfer.h"
#include "provider/execution_provider.h"
#include "provider/importer.h"
#include "provider/options.h"
#include "provider/placement.h"
#include "provider/stream.h"
#include "vulkan/instance.h"

namespace vulkite::provider {
namespace {

// Before 1.27, a session refuses a list of devices whose memory infos differ, and to pass all of a
// provider's devices is the usual way to choose it. There, all devices share one label. That is
// safe because a tensor's address, not its label, tells us which device holds it.
constexpr int kFirstMinorVersionWithSeveralMemories = 27;

// ONNX Runtime aligns tensors to 256 bytes unasked. An alignment that is stated becomes part of the
// device's identity, and Python's OrtDevice, which has none, would no longer find our allocator.
constexpr size_t kDefaultAlignment = 0;
static_assert(256 % kTensorAlignmentBytes == 0);

struct LivingFactories {
  std::mutex mutex;
  std::vector<const Factory*> factories;
};

LivingFactories& living() {
  // Never destroyed: ONNX Runtime releases factories from its own static destructors.
  static LivingFactories& all = *new LivingFactories();
  return all;
}

Factory& factory(OrtEpFactory* self) { return *static_cast<Factory*>(self); }

const char* kind_name(AdapterKind kind) {
  switch (kind) {
    case AdapterKind::kDiscrete:
      return "discrete";
    case AdapterKind::kIntegrated:
      return "integrated";
    case AdapterKind::kSoftware:
      return "software";
    case AdapterKind::kOther:
      break;
  }
  return "other";
}

OrtOwned<OrtKeyValuePairs> make_pairs(
    const Runtime& ort, std::initializer_list<std::pair<const char*, const char*>> entries) {
  OrtKeyValuePairs* pairs = nullptr;
  ort->CreateKeyValuePairs(&pairs);
  for (const auto& [key, value] : entries) ort->AddKeyValuePair(pairs, key, value);
  return {pairs, ort->ReleaseKeyValuePairs};
}

}  // namespace

std::string host_registration_name() { return fmt::format("vulkite-host-{:x}", vendor_id()); }

Factory::Factory(const Runtime& ort, int ort_minor_version, std::string_view registered_name,
                 const OrtLogger* logger)
    : OrtEpFactory{},
      ort_(ort),
      ort_minor_version_(ort_minor_version),
      is_hosts_(registered_name == host_registration_name()),
      is_for_genai_(registered_name == kGenAiProviderName) {
  ort_version_supported = kApiVersion;
  GetName = [](const OrtEpFactory* self) noexcept {
    return static_cast<const Factory*>(self)->is_for_genai_ ? kGenAiProviderName : kProviderName;
  };
  GetVendor = [](const OrtEpFactory*) noexcept { return "vulkite"; };
  GetVendorId = [](const OrtEpFactory*) noexcept { return vendor_id(); };
  GetVersion = [](const OrtEpFactory*) noexcept { return VULKITE_VERSION; };
  // ONNX Runtime's own list misses GPUs, in containers for one, and cannot be matched to Vulkan's.
  GetSupportedDevices = [](OrtEpFactory* self, const OrtHardwareDevice* const*, size_t,
                           OrtEpDevice** listed, size_t capacity, size_t* count) noexcept {
    return factory(self).ort_.guard([&] {
      const auto& devices = factory(self).devices_;
      for (*count = 0; *count < std::min(capacity, devices.size()); ++*count) {
        listed[*count] = factory(self).make_ep_device(devices[*count]);
      }
    });
  };
  CreateEp = [](OrtEpFactory* self, const OrtHardwareDevice* const* chosen,
                const OrtKeyValuePairs* const*, size_t count, const OrtSessionOptions* options,
                const OrtLogger* session_logger, OrtEp** provider) noexcept {
    return factory(self).ort_.guard(
        [&] { *provider = factory(self).make_provider({chosen, count}, options, session_logger); });
  };
  ReleaseEp = [](OrtEpFactory*, OrtEp* provider) noexcept {
    delete static_cast<ExecutionProvider*>(provider);
  };
  CreateAllocator = [](OrtEpFactory* self, const OrtMemoryInfo* info, const OrtKeyValuePairs*,
                       OrtAllocator** allocator) noexcept {
    return factory(self).ort_.guard(
        [&] { *allocator = factory(self).make_shared_allocator(info); });
  };
  ReleaseAllocator = [](OrtEpFactory*, OrtAllocator* allocator) noexcept {
    delete static_cast<Allocator*>(allocator);
  };
  CreateDataTransfer = [](OrtEpFactory* self, OrtDataTransferImpl** transfer) noexcept {
    return factory(self).ort_.guard([&] { *transfer = make_data_transfer(factory(self).ort_); });
  };
  offer_imports();

  const std::scoped_lock lock(living().mutex);
  // The C API's registration lasts as long as the environment. Were each device listed again, the
  // app could no longer give a session all of the provider's devices.
  const bool is_listed = std::ranges::any_of(living().factories, [&](const Factory* other) {
    return other->is_hosts_ && &other->ort_.ep() == &ort_.ep();
  });
  if (!is_listed || is_for_genai_) list_devices(logger);
  living().factories.push_back(this);
}

Factory::~Factory() {
  const std::scoped_lock lock(living().mutex);
  std::erase(living().factories, this);
}

const Adapter* Factory::adapter_of(const OrtHardwareDevice* hardware) {
  const std::scoped_lock lock(living().mutex);
  for (const Factory* each : living().factories) {
    if (each->is_for_genai_) continue;
    for (const ListedDevice& device : each->devices_) {
      if (device.hardware.get() == hardware) return device.adapter;
    }
  }
  return nullptr;
}

void Factory::list_devices(const OrtLogger* logger) {
  const AdapterList& adapters = Instance::shared().adapters();
  for (const std::string& reason : adapters.skipped) {
    ort_.log(logger, adapters.usable.empty() ? ORT_LOGGING_LEVEL_WARNING : ORT_LOGGING_LEVEL_INFO,
             (adapters.usable.empty() ? "vulkite has no device: " : "vulkite: ") + reason);
  }
  const bool one_memory = ort_minor_version_ < kFirstMinorVersionWithSeveralMemories;
  for (const Adapter& adapter : adapters.usable) {
    list_device(adapter, one_memory ? 0 : static_cast<int>(devices_.size()));
  }
}

void Factory::offer_imports() {
  CreateExternalResourceImporterForDevice = [](OrtEpFactory* self, const OrtEpDevice* device,
                                               OrtExternalResourceImporterImpl** made) noexcept {
    return factory(self).ort_.guard([&] {
      const Runtime& ort = factory(self).ort_;
      const OrtHardwareDevice* hardware = ort->EpDevice_Device(device);
      const Adapter& adapter = factory(self).best_of({&hardware, 1});
      *made = make_importer(ort, device, Instance::shared().open(adapter));
      factory(self).has_importer_ = true;
    });
  };
  // Streams add work to every run of a session, and only semaphores need one.
  IsStreamAware = [](const OrtEpFactory* self) noexcept {
    return static_cast<const Factory*>(self)->has_importer_.load();
  };
  CreateSyncStreamForDevice = [](OrtEpFactory* self, const OrtMemoryDevice*,
                                 const OrtKeyValuePairs*, OrtSyncStreamImpl** made) noexcept {
    return factory(self).ort_.guard([&] { *made = make_stream(factory(self).ort_); });
  };
}

void Factory::list_device(const Adapter& adapter, int memory_id) {
  // ONNX Runtime's selection policies rank GPUs by this key.
  const auto metadata =
      make_pairs(ort_, {{"Discrete", adapter.kind == AdapterKind::kDiscrete ? "1" : "0"}});
  OrtOwned<OrtHardwareDevice> hardware(
      ort_.get<OrtHardwareDevice*>(ort_.ep().CreateHardwareDevice, OrtHardwareDeviceType_GPU,
                                   adapter.vendor_id, adapter.device_id, "", metadata.get()),
      ort_.ep().ReleaseHardwareDevice);
  OrtOwned<OrtMemoryInfo> memory(
      ort_.get<OrtMemoryInfo*>(ort_->CreateMemoryInfo_V2, "Vulkite", OrtMemoryInfoDeviceType_GPU,
                               vendor_id(), memory_id, OrtDeviceMemoryType_DEFAULT,
                               kDefaultAlignment, OrtDeviceAllocator),
      ort_->ReleaseMemoryInfo);
  devices_.push_back({&adapter, std::move(hardware), std::move(memory)});
}

OrtEpDevice* Factory::make_ep_device(const ListedDevice& device) {
  const Adapter& adapter = *device.adapter;
  const auto metadata = make_pairs(ort_, {{"id", adapter.id.c_str()},
                                          {"name", adapter.name.c_str()},
                                          {"driver", adapter.driver.c_str()},
                                          {"kind", kind_name(adapter.kind)}});
  if (adapter.luid)
    ort_->AddKeyValuePair(metadata.get(), "luid", std::to_string(*adapter.luid).c_str());
  OrtOwned<OrtEpDevice> ep_device(
      ort_.get<OrtEpDevice*>(ort_.ep().CreateEpDevice, this, device.hardware.get(), metadata.get(),
                             nullptr),
      ort_.ep().ReleaseEpDevice);
  if (!is_for_genai_) {
    ort_.check(ort_.ep().EpDevice_AddAllocatorInfo(ep_device.get(), device.memory.get()));
  }
  return ep_device.release();
}

const Adapter& Factory::best_of(std::span<const OrtHardwareDevice* const> chosen,
                                std::string_view id) const {
  const auto best = std::ranges::find_if(devices_, [&](const ListedDevice& device) {
    return std::ranges::contains(chosen, device.hardware.get()) &&
           (id.empty() || device.adapter->id == id);
  });
  if (best == devices_.end() && !id.empty()) {
    fail(ErrorCode::kNotFound, "provider option 'device_id' is '{}', which no chosen device has",
         id);
  }
  if (best == devices_.end()) fail(ErrorCode::kNotFound, "no chosen device is one of vulkite's");
  return *best->adapter;
}

OrtEp* Factory::make_provider(std::span<const OrtHardwareDevice* const> chosen,
                              const OrtSessionOptions* session_options,
                              const OrtLogger* logger) const {
  ProviderOptions options = read_options(ort_, session_options, GetName(this));
  const Adapter& adapter = best_of(chosen, options.device_id);
  ort_.log(logger, ORT_LOGGING_LEVEL_INFO,
           fmt::format("vulkite runs on {} ({})", adapter.name, adapter.driver));
  return new ExecutionProvider(
      {ort_, logger, Instance::shared().open(adapter), std::make_shared<Arena>(),
       std::move(options.engine), is_for_genai_},
      ort_minor_version_);
}

// ONNX Runtime makes these at registration and keeps them until the process ends. So one opens its
// device only to allocate, and keeps no idle buffer.
OrtAllocator* Factory::make_shared_allocator(const OrtMemoryInfo* info) const {
  if (info == nullptr) return nullptr;
  const Adapter* adapter = devices_.at(ort_.get<int>(ort_->MemoryInfoGetId, info)).adapter;
  return new Allocator(info, [adapter] { return Instance::shared().open(*adapter); }, 0);
}

}  // namespace vulkite::provider
