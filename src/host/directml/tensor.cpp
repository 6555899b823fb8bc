#include "host/directml/tensor.h"

#include <utility>

#include "host/directml/api.h"
#include "host/directml_route.h"

namespace vulkite::host {
namespace {

// ONNX Runtime's handle to a resource, which serves as a tensor's address.
std::shared_ptr<void> allocation_for(ID3D12Resource* resource) {
  const OrtDmlApi& api = directml_api();
  void* allocation = nullptr;
  check(api.CreateGPUAllocationFromD3DResource(resource, &allocation));
  return {allocation, [&api](void* made) { ort().ReleaseStatus(api.FreeGPUAllocation(made)); }};
}

// ONNX Runtime can copy such memory only inside a session, so the copies are our own.
class DirectMlTensor final : public Tensor {
 public:
  DirectMlTensor(std::unique_ptr<directml::Buffer> buffer, std::shared_ptr<void> allocation,
                 ListedDevice device, TensorForm form, std::shared_ptr<const void> owner)
      : Tensor(Runtime::shared(), std::move(device),
               view_of(allocation.get(), form, directml_memory()), std::move(owner)),
        buffer_(std::move(buffer)),
        allocation_(std::move(allocation)) {}

  const directml::Buffer& buffer() const { return *buffer_; }

 protected:
  void upload(std::span<const std::byte> source) override { buffer_->write(source); }
  void download(std::span<std::byte> destination) const override { buffer_->read(destination); }
  void copy_on_device(const Tensor& source) override {
    buffer_->copy_from(*buffer_of(&source), size_bytes());
  }

 private:
  std::unique_ptr<directml::Buffer> buffer_;
  std::shared_ptr<void> allocation_;
};

}  // namespace

std::shared_ptr<Tensor> tensor_in(std::unique_ptr<directml::Buffer> buffer, ListedDevice device,
                                  TensorForm form, std::shared_ptr<const void> owner) {
  auto allocation = allocation_for(buffer->resource());
  return std::make_shared<DirectMlTensor>(std::move(buffer), std::move(allocation),
                                          std::move(device), form, std::move(owner));
}

const directml::Buffer* buffer_of(const Tensor* tensor) {
  const auto* ours = dynamic_cast<const DirectMlTensor*>(tensor);
  return ours != nullptr ? &ours->buffer() : nullptr;
}

void* d3d12_resource_of(const Tensor& tensor) {
  const directml::Buffer* buffer = buffer_of(&tensor);
  return buffer != nullptr ? buffer->resource() : nullptr;
}

}  // namespace vulkite::host
