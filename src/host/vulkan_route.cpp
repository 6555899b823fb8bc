#include "host/vulkan_route.h"

#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/tensor_size.h"
#include "provider/queued_run.h"
#include "provider/tensor_buffer.h"
#include "vulkan/buffer.h"
#include "vulkan/external.h"
#include "vulkan/instance.h"

namespace vulkite::host {
namespace {

class VulkanWork final : public DeviceWork {
 public:
  explicit VulkanWork(PendingRun run) : run_(std::move(run)) {}

  bool wait(Deadline deadline) const override { return run_.wait(deadline); }
  void finish() override { run_.finish(); }

 private:
  PendingRun run_;
};

class VulkanSemaphore final : public Semaphore {
 public:
  VulkanSemaphore(ListedDevice listed, std::shared_ptr<Device> device, const ExternalHandle& handle)
      : Semaphore(std::move(listed)), semaphore_(std::move(device), handle) {}

  bool wait(uint64_t value, Deadline deadline) const override {
    return semaphore_.wait(value, deadline);
  }
  void hold_until(uint64_t value) const override { semaphore_.hold_until(value); }
  std::shared_ptr<DeviceWork> signal(uint64_t value) const override {
    return std::make_shared<VulkanWork>(PendingRun(semaphore_.device(), semaphore_.signal(value)));
  }

 private:
  ExternalSemaphore semaphore_;
};

class VulkanRunner final : public Runner {
 public:
  using Runner::Runner;

  Outputs start(const Inputs& inputs, Outputs outputs, DeviceWork::List& work) const override {
    PendingRun rest;
    const provider::QueuedRun scope(rest);
    Outputs all = execute(inputs, std::move(outputs), NewOutputs::kOnDevice);
    work.push_back(std::make_shared<VulkanWork>(std::move(rest)));
    return all;
  }

 protected:
  const OrtMemoryInfo* output_memory() const override { return runtime()->memory_info(device()); }
};

vulkite_device_kind public_kind(AdapterKind kind) {
  switch (kind) {
    case AdapterKind::kDiscrete:
      return VULKITE_DEVICE_DISCRETE_GPU;
    case AdapterKind::kIntegrated:
      return VULKITE_DEVICE_INTEGRATED_GPU;
    case AdapterKind::kSoftware:
      return VULKITE_DEVICE_SOFTWARE_GPU;
    case AdapterKind::kOther:
      break;
  }
  return VULKITE_DEVICE_OTHER_GPU;
}

ExternalHandle handle_argument(vulkite_handle_type type, int64_t value) {
  if (type < VULKITE_HANDLE_OPAQUE_FD || type > VULKITE_HANDLE_OPAQUE_WIN32) {
    fail(ErrorCode::kInvalidArgument, "handle_type is {}, which a Vulkan device does not take",
         type);
  }
  return {static_cast<HandleType>(type), value};
}

class VulkanRoute final : public Route {
 public:
  VulkanRoute(const Adapter& adapter, std::optional<ListedDevice> through_directml)
      : Route({.id = adapter.id,
               .name = adapter.name,
               .driver = adapter.driver,
               .kind = public_kind(adapter.kind),
               .api = VULKITE_API_VULKAN,
               .vendor_id = adapter.vendor_id,
               .device_id = adapter.device_id,
               .memory_bytes = adapter.memory_bytes,
               .luid = adapter.luid,
               .through_directml = std::move(through_directml)}),
        adapter_(adapter) {}

  void open() const override { device(); }

  uint64_t held_bytes() const override {
    const auto device = Instance::shared().find_open(adapter_);
    return device ? device->held_bytes() : 0;
  }

  void examine(nlohmann::ordered_json& report, Faults& /*faults*/) const override {
    using Json = nlohmann::ordered_json;
    const Abilities& abilities = adapter_.abilities;
    const auto& matrix = abilities.matrix;
    report["abilities"] = {
        {"cooperative_matrix",
         matrix ? Json(fmt::format("{}x{}x{}", matrix->m, matrix->n, matrix->k)) : Json(false)},
        {"host_visible_memory", abilities.host_visible_memory},
        {"update_after_bind", abilities.update_after_bind},
        {"keeps_special_values", abilities.keeps_special_values},
        {"timestamps", abilities.timestamps},
        {"imports_memory", !abilities.memory_imports.empty()},
        {"imports_semaphores", !abilities.semaphore_imports.empty()},
        {"max_workgroup_threads", abilities.max_workgroup_threads},
        {"max_shared_bytes", abilities.max_shared_bytes},
        {"max_buffer_range_bytes", abilities.max_buffer_range_bytes},
        {"max_allocation_bytes", abilities.max_allocation_bytes}};
  }

  std::shared_ptr<Tensor> allocate(TensorForm form) const override {
    const size_t size_bytes = checked_size_bytes(form.type, form.shape);
    return tensor_in(std::make_unique<Buffer>(device(), size_bytes), 0, form);
  }

  std::shared_ptr<Tensor> allocate_pinned(TensorForm form) const override {
    const size_t size_bytes = checked_size_bytes(form.type, form.shape);
    const auto buffer = std::make_shared<Buffer>(device(), size_bytes, MemoryKind::kHost);
    return std::make_shared<Tensor>(Runtime::shared(), ListedDevice{},
                                    view_of(buffer->host_bytes().data(), form), buffer);
  }

  std::shared_ptr<Tensor> import_tensor(const vulkite_external_memory& memory,
                                        TensorForm form) const override {
    ExternalMemory external{.handle = handle_argument(memory.handle_type, memory.handle),
                            .size_bytes = memory.size_bytes};
    if (memory.memory_type != -1) external.memory_type = memory.memory_type;
    return tensor_in(std::make_unique<Buffer>(device(), external), memory.offset_bytes, form);
  }

  std::shared_ptr<Semaphore> import_semaphore(vulkite_handle_type type,
                                              int64_t handle) const override {
    const ExternalHandle external = handle_argument(type, handle);
    return std::make_shared<VulkanSemaphore>(listed(), device(), external);
  }

  std::shared_ptr<Runner> load(const Loading& loading, Placement& placement) const override {
    std::vector<const char*> keys;
    std::vector<const char*> values;
    for (const auto& [key, value] : loading.provider_options) {
      keys.push_back(key.c_str());
      values.push_back(value.c_str());
    }
    const OrtEpDevice* device = loading.runtime->provider_device(listed());
    check(ort().SessionOptionsAppendExecutionProvider_V2(loading.settings,
                                                         loading.runtime->environment(), &device, 1,
                                                         keys.data(), values.data(), keys.size()),
          "cannot select the provider");
    const PlacementWatch watch(placement);
    return std::make_shared<VulkanRunner>(loading.runtime, listed(), loading.create_session());
  }

 private:
  std::shared_ptr<Device> device() const try {
    return Instance::shared().open(adapter_);
  } catch (const Error& cause) {
    fail(cause.code(), "Vulkan cannot open '{}': {}", adapter_.name, cause.what());
  }

  // Not from ONNX Runtime's shared allocator, which an app may replace or remove at any time.
  std::shared_ptr<Tensor> tensor_in(std::unique_ptr<Buffer> buffer, uint64_t offset_bytes,
                                    TensorForm form) const {
    const auto runtime = Runtime::shared();
    OwnedValue value(provider::TensorBuffer(std::move(buffer))
                         .make_tensor(provider::Runtime(ort()), runtime->memory_info(listed()),
                                      form.type, form.shape, offset_bytes));
    return std::make_shared<Tensor>(runtime, listed(), std::move(value));
  }

  Adapter adapter_;
};

}  // namespace

ListedDevice vulkan_device(const Adapter& adapter, std::optional<ListedDevice> through_directml) {
  return {std::make_shared<VulkanRoute>(adapter, std::move(through_directml))};
}

}  // namespace vulkite::host
