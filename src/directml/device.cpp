#include "directml/device.h"

#include <utility>

#include "directml/result.h"
#include "directml/staging.h"

namespace vulkite::directml {
namespace {

ComPtr<ID3D12CommandQueue> create_compute_queue(ID3D12Device* device) {
  // DirectML submits a whole model at once, which can take a weak device longer than the watchdog.
  const D3D12_COMMAND_QUEUE_DESC description{.Type = D3D12_COMMAND_LIST_TYPE_COMPUTE,
                                             .Flags = D3D12_COMMAND_QUEUE_FLAG_DISABLE_GPU_TIMEOUT};
  ComPtr<ID3D12CommandQueue> queue;
  require(device->CreateCommandQueue(&description, IID_PPV_ARGS(&queue)),
          "cannot make a compute queue");
  return queue;
}

ComPtr<ID3D12Fence> create_fence(ID3D12Device* device) {
  ComPtr<ID3D12Fence> fence;
  require(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)),
          "cannot make a fence");
  return fence;
}

}  // namespace

Device::Device(std::string name, ComPtr<ID3D12Device> d3d12, ComPtr<ID3D12CommandQueue> queue,
               const Library& library)
    : name_(std::move(name)),
      d3d12_(std::move(d3d12)),
      queue_(queue ? std::move(queue) : create_compute_queue(d3d12_.Get())),
      directml_(library.create_device(d3d12_.Get())),
      abilities_(query_abilities(d3d12_.Get(), directml_.Get())),
      progress_(create_fence(d3d12_.Get())),
      staging_(std::make_unique<Staging>(*this)) {
  require_own(queue_.Get(), "the queue");
  const auto type = returned(queue_.Get(), &ID3D12CommandQueue::GetDesc).Type;
  if (type != D3D12_COMMAND_LIST_TYPE_DIRECT && type != D3D12_COMMAND_LIST_TYPE_COMPUTE) {
    fail(ErrorCode::kInvalidArgument, "the queue is neither a direct nor a compute queue");
  }
}

// With no event, the call itself waits.
Device::~Device() { progress_.get()->SetEventOnCompletion(last_ticket_, nullptr); }

// DirectML can give up a device that D3D12 still has.
HRESULT Device::removal_reason() const {
  const HRESULT reason = d3d12_->GetDeviceRemovedReason();
  return FAILED(reason) ? reason : directml_->GetDeviceRemovedReason();
}

void Device::require_present() const {
  if (const HRESULT reason = removal_reason(); FAILED(reason)) {
    fail(ErrorCode::kDeviceLost,
         "the device '{}' was removed: {}. Release its sessions and tensors, then open new ones",
         name_, describe_result(reason));
  }
}

void Device::check(HRESULT result, std::string_view context) const {
  if (FAILED(result)) require_present();
  require(result, context);
}

void Device::require_own(ID3D12DeviceChild* object, std::string_view name) const {
  ComPtr<IUnknown> maker;
  object->GetDevice(IID_PPV_ARGS(&maker));
  if (maker.Get() != query<IUnknown>(d3d12()).Get()) {
    fail(ErrorCode::kInvalidArgument, "{} belongs to another ID3D12Device", name);
  }
}

Ticket Device::mark() {
  const std::scoped_lock lock(mutex_);
  check(queue_->Signal(progress_.get(), last_ticket_ + 1), "cannot signal a fence");
  return ++last_ticket_;
}

bool Device::wait(Ticket ticket, Deadline deadline) {
  const bool is_done = progress_.wait(ticket, deadline);
  require_present();
  const std::scoped_lock lock(mutex_);
  release_unused();
  return is_done;
}

void Device::release_after(Ticket ticket, ComPtr<ID3D12Resource> resource) {
  const std::scoped_lock lock(mutex_);
  in_use_.emplace(ticket, std::move(resource));
  release_unused();
}

void Device::release_unused() {
  while (!in_use_.empty() && progress_.has_reached(in_use_.begin()->first)) {
    in_use_.erase(in_use_.begin());
  }
}

}  // namespace vulkite::directml
