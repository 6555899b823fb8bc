#include "host/directml/route.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <nlohmann/json.hpp>

#include "base/environment.h"
#include "base/paths.h"
#include "base/tensor_size.h"
#include "directml/version.h"
#include "host/directml/arguments.h"
#include "host/directml/semaphore.h"
#include "host/directml/system.h"
#include "host/directml/tensor.h"
#include "host/directml_route.h"
#include "host/tensor_memory.h"

namespace vulkite::host {
namespace {

using Json = nlohmann::ordered_json;

DeviceFacts facts_of(const directml::Adapter& adapter) {
  constexpr std::array kKinds{VULKITE_DEVICE_DISCRETE_GPU, VULKITE_DEVICE_INTEGRATED_GPU,
                              VULKITE_DEVICE_OTHER_GPU, VULKITE_DEVICE_NPU,
                              VULKITE_DEVICE_SOFTWARE_GPU};  // in the order of AdapterKind
  return {.id = fmt::format("{}{}", kDirectMlPrefix, adapter.id),
          .name = adapter.name,
          .driver = "D3D12 " + directml::version_text(adapter.driver_version),
          .kind = kKinds.at(std::to_underlying(adapter.kind)),
          .api = VULKITE_API_DIRECTML,
          .vendor_id = adapter.vendor_id,
          .device_id = adapter.device_id,
          .memory_bytes = adapter.memory_bytes,
          .luid = adapter.luid};
}

class DirectMlRoute final : public Route {
 public:
  struct Opened {
    std::shared_ptr<directml::Device> device;
    std::vector<std::string> refusals;  // of each D3D12 runtime that was passed over
  };

  DirectMlRoute(directml::Adapter adapter, std::shared_ptr<directml::Device> adopted)
      : Route(facts_of(adapter)),
        is_adopted_(adopted != nullptr),
        adapter_(std::move(adapter)),
        opened_{std::move(adopted)} {}

  // Shares the open device, or replaces one that was removed.
  Opened opened() const {
    const std::scoped_lock lock(mutex_);
    if (is_adopted_) opened_.device->require_present();
    if (opened_.device && opened_.device->is_removed()) {
      opened_ = {};  // D3D12 makes no new device while anything holds the old one
      is_stale_ = true;
    }
    if (!opened_.device) opened_ = create();
    return opened_;
  }

  void open() const override { opened(); }

  uint64_t held_bytes() const override {
    const std::scoped_lock lock(mutex_);
    return opened_.device ? directml::used_bytes(adapter_) : 0;
  }

  void examine(Json& report, Faults& faults) const override {
    const std::scoped_lock lock(mutex_);
    if (!opened_.device) return;
    const directml::Abilities& abilities = opened_.device->abilities();
    const directml::D3d12Runtime runtime = directml::runtime_of(opened_.device->d3d12());
    const bool is_known = runtime.sdk_version != 0;
    report.update({{"d3d12_runtime", to_text(runtime.file)},
                   {"d3d12_sdk_version", is_known ? Json(runtime.sdk_version) : Json()},
                   {"abilities",
                    {{"d3d12_feature_level", abilities.d3d12_level},
                     {"directml_feature_level", abilities.directml_level},
                     {"custom_heaps", abilities.custom_heaps},
                     {"unified_memory", abilities.unified_memory},
                     {"direct_uploads", abilities.uploads_directly()}}}});
    for (const std::string& refusal : opened_.refusals) {
      faults.warn(refusal, "See the table of codes in vulkite's page on Windows.");
    }
    if (runtime.sdk_version < directml::kSoundSdkVersion) {
      faults.warn(
          fmt::format(
              "the D3D12 runtime '{}' is older than SDK {}, which fixed crashes of DirectML "
              "on long prompts",
              to_text(runtime.file), directml::kSoundSdkVersion),
          "Update Windows, or put the Agility SDK's D3D12Core.dll in a folder D3D12 beside "
          "vulkite.dll.");
    }
  }

  std::shared_ptr<Tensor> allocate(TensorForm form) const override {
    const size_t size_bytes = checked_size_bytes(form.type, form.shape);
    return tensor_in(std::make_unique<directml::Buffer>(opened().device, size_bytes), listed(),
                     form);
  }

  // The provider stages every host tensor itself.
  std::shared_ptr<Tensor> allocate_pinned(TensorForm form) const override {
    return allocate_tensor({}, form);
  }

  std::shared_ptr<Tensor> import_tensor(const vulkite_external_memory& memory,
                                        TensorForm form) const override {
    const auto resource = handle_argument<ID3D12Resource>(
        memory.handle_type, memory.handle, VULKITE_HANDLE_D3D12_RESOURCE_POINTER, "ID3D12Resource");
    if (memory.offset_bytes != 0) {
      fail(ErrorCode::kUnsupported, "offset_bytes is {}; DirectML's provider takes only 0",
           memory.offset_bytes);
    }
    const size_t size_bytes = checked_size_bytes(form.type, form.shape);
    return tensor_in(
        std::make_unique<directml::Buffer>(opened().device, resource.Get(), size_bytes), listed(),
        form);
  }

  std::shared_ptr<Semaphore> import_semaphore(vulkite_handle_type type,
                                              int64_t handle) const override {
    const auto fence = handle_argument<ID3D12Fence>(
        type, handle, VULKITE_HANDLE_D3D12_FENCE_POINTER, "ID3D12Fence");
    return std::make_shared<DirectMlSemaphore>(listed(), opened().device, fence);
  }

  std::shared_ptr<Runner> load(const Loading& loading, Placement& placement) const override {
    const auto [device, refusals] = opened();
    loading.skipped.append_range(refusals);
    return load_on_directml(device, listed(), loading, placement);
  }

 private:
  Opened create() const try {
    const directml::Library library = load_directml();
    if (is_stale_) {  // a new driver brings a new adapter
      const auto now = directml::list_adapters().usable;
      const auto same = std::ranges::find(now, adapter_.id, &directml::Adapter::id);
      if (same == now.end()) fail(ErrorCode::kNotFound, "Windows no longer lists it");
      adapter_ = *same;
    }
    auto [d3d12, refusals] = directml::create_d3d12_device(adapter_, find_agility_sdk());
    return {std::make_shared<directml::Device>(facts().name, d3d12, nullptr, library), refusals};
  } catch (const Error& cause) {
    fail(cause.code(), "DirectML cannot open '{}': {}", facts().name, cause.what());
  }

  bool is_adopted_;
  mutable std::mutex mutex_;
  mutable directml::Adapter adapter_;
  mutable bool is_stale_ = false;
  mutable Opened opened_;
};

DeviceList list_routes() {
  DeviceList list{.skipped = known_adapters().skipped};
  for (const directml::Adapter& adapter : known_adapters().usable) {
    // Every Windows has a software adapter, so leaving that out is no news.
    if (adapter.kind == directml::AdapterKind::kSoftware && !allows_software_devices()) continue;
    list.devices.push_back(directml_device(adapter));
  }
  return list;
}

}  // namespace

ListedDevice directml_device(directml::Adapter adapter, std::shared_ptr<directml::Device> adopted) {
  return {std::make_shared<DirectMlRoute>(std::move(adapter), std::move(adopted))};
}

DeviceList directml_devices() {
  static const auto* const list = new DeviceList(list_routes());  // its devices stay open
  return *list;
}

D3d12Objects share_d3d12_objects(const ListedDevice& device) {
  const auto* route = dynamic_cast<const DirectMlRoute*>(device.route.get());
  if (route == nullptr) {
    fail(ErrorCode::kInvalidArgument, "device is '{}'; expected one that DirectML drives",
         device.name());
  }
  const auto opened = route->opened().device;
  opened->d3d12()->AddRef();
  opened->queue()->AddRef();
  return {opened->d3d12(), opened->queue()};
}

}  // namespace vulkite::host
