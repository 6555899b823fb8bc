#include "provider/importer.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "base/error.h"
#include "provider/tensor_buffer.h"
#include "vulkan/external.h"

namespace vulkite::provider {
namespace {

std::optional<HandleType> translate(OrtExternalMemoryHandleType type) {
  switch (type) {
    case ORT_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE:
      return HandleType::kD3D12Resource;
    case ORT_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP:
      return HandleType::kD3D12Heap;
    case ORT_EXTERNAL_MEMORY_HANDLE_TYPE_VK_MEMORY_WIN32:
      return HandleType::kOpaqueWin32;
    case ORT_EXTERNAL_MEMORY_HANDLE_TYPE_VK_MEMORY_OPAQUE_FD:
      return HandleType::kOpaqueFd;
  }
  return std::nullopt;
}

std::optional<HandleType> translate(OrtExternalSemaphoreType type) {
  switch (type) {
    case ORT_EXTERNAL_SEMAPHORE_D3D12_FENCE:
      return HandleType::kD3D12Fence;
    case ORT_EXTERNAL_SEMAPHORE_VK_TIMELINE_SEMAPHORE_WIN32:
      return HandleType::kOpaqueWin32;
    case ORT_EXTERNAL_SEMAPHORE_VK_TIMELINE_SEMAPHORE_OPAQUE_FD:
      return HandleType::kOpaqueFd;
  }
  return std::nullopt;
}

template <class OrtType>
ExternalHandle external_handle(OrtType type, void* native_handle) {
  const std::optional<HandleType> known = translate(type);
  if (!known)
    fail(ErrorCode::kUnsupported, "the handle's type, {}, is unknown", static_cast<int>(type));
  return {*known, std::bit_cast<intptr_t>(native_handle)};
}

// ONNX Runtime's handle for `Resource`.
template <class Base, class Resource>
struct Handle : Base {
  template <class... Args>
  Handle(const OrtEpDevice* device, const decltype(Base::descriptor)& described, Args&&... args)
      : Base{.version = kApiVersion, .ep_device = device, .descriptor = described},
        resource(std::forward<Args>(args)...) {
    this->Release = [](Base* self) { delete static_cast<Handle*>(self); };
  }

  Resource resource;
};

using MemoryHandle = Handle<OrtExternalMemoryHandle, TensorBuffer>;
using SemaphoreHandle = Handle<OrtExternalSemaphoreHandle, ExternalSemaphore>;

class Importer : public OrtExternalResourceImporterImpl {
 public:
  Importer(const Runtime& ort, const OrtEpDevice* ep_device, std::shared_ptr<Device> device)
      : OrtExternalResourceImporterImpl{},
        ort_(ort),
        ep_device_(ep_device),
        device_(std::move(device)) {
    ort_version_supported = kApiVersion;
    Release = [](Base* self) noexcept { delete static_cast<Importer*>(self); };
    offer_memory();
    offer_semaphores();
  }

 private:
  using Base = OrtExternalResourceImporterImpl;

  static const Importer& of(const Base* self) { return *static_cast<const Importer*>(self); }

  void offer_memory() {
    CanImportMemory = [](const Base* self, OrtExternalMemoryHandleType type) noexcept {
      return std::ranges::contains(of(self).device_->abilities().memory_imports, translate(type));
    };
    ImportMemory = [](Base* self, const OrtExternalMemoryDescriptor* memory,
                      OrtExternalMemoryHandle** handle) noexcept {
      return of(self).ort_.guard([&] { *handle = of(self).import_memory(*memory); });
    };
    ReleaseMemory = [](Base*, OrtExternalMemoryHandle* handle) noexcept {
      handle->Release(handle);
    };
    CreateTensorFromMemory = [](Base* self, const OrtExternalMemoryHandle* memory,
                                const OrtExternalTensorDescriptor* tensor,
                                OrtValue** value) noexcept {
      return of(self).ort_.guard([&] {
        *value = of(self).make_tensor(*static_cast<const MemoryHandle*>(memory), *tensor);
      });
    };
  }

  // A device has one queue, so the stream does not matter.
  void offer_semaphores() {
    CanImportSemaphore = [](const Base* self, OrtExternalSemaphoreType type) noexcept {
      return std::ranges::contains(of(self).device_->abilities().semaphore_imports,
                                   translate(type));
    };
    ImportSemaphore = [](Base* self, const OrtExternalSemaphoreDescriptor* semaphore,
                         OrtExternalSemaphoreHandle** handle) noexcept {
      return of(self).ort_.guard([&] { *handle = of(self).import_semaphore(*semaphore); });
    };
    ReleaseSemaphore = [](Base*, OrtExternalSemaphoreHandle* handle) noexcept {
      handle->Release(handle);
    };
    WaitSemaphore = [](Base* self, OrtExternalSemaphoreHandle* handle, OrtSyncStream*,
                       uint64_t value) noexcept {
      return of(self).ort_.guard(
          [&] { static_cast<SemaphoreHandle*>(handle)->resource.hold_until(value); });
    };
    SignalSemaphore = [](Base* self, OrtExternalSemaphoreHandle* handle, OrtSyncStream*,
                         uint64_t value) noexcept {
      return of(self).ort_.guard(
          [&] { static_cast<SemaphoreHandle*>(handle)->resource.signal(value); });
    };
  }

  MemoryHandle* import_memory(const OrtExternalMemoryDescriptor& memory) const {
    const ExternalMemory external{
        .handle = external_handle(memory.handle_type, memory.native_handle),
        .size_bytes = memory.size_bytes};
    return new MemoryHandle(ep_device_, memory, std::make_unique<Buffer>(device_, external));
  }

  SemaphoreHandle* import_semaphore(const OrtExternalSemaphoreDescriptor& semaphore) const {
    return new SemaphoreHandle(ep_device_, semaphore, device_,
                               external_handle(semaphore.type, semaphore.native_handle));
  }

  OrtValue* make_tensor(const MemoryHandle& memory,
                        const OrtExternalTensorDescriptor& tensor) const {
    const uint64_t offset_bytes = memory.descriptor.offset_bytes + tensor.offset_bytes;
    if (offset_bytes < tensor.offset_bytes) {
      fail(ErrorCode::kInvalidArgument, "the sum of the two offset_bytes overflows");
    }
    return memory.resource.make_tensor(
        ort_, ort_->EpDevice_MemoryInfo(ep_device_, OrtDeviceMemoryType_DEFAULT),
        static_cast<ElementType>(tensor.element_type), {tensor.shape, tensor.rank}, offset_bytes);
  }

  Runtime ort_;
  const OrtEpDevice* ep_device_;
  std::shared_ptr<Device> device_;
};

}  // namespace

OrtExternalResourceImporterImpl* make_importer(const Runtime& ort, const OrtEpDevice* ep_device,
                                               std::shared_ptr<Device> device) {
  return new Importer(ort, ep_device, std::move(device));
}

}  // namespace vulkite::provider
