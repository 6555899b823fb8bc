#pragma once

#include <memory>
#include <utility>

#include "host/directml/runner.h"

namespace vulkite::host {

// An app's ID3D12Fence.
class DirectMlSemaphore final : public Semaphore {
 public:
  DirectMlSemaphore(ListedDevice listed, std::shared_ptr<directml::Device> device,
                    directml::ComPtr<ID3D12Fence> fence)
      : Semaphore(std::move(listed)), device_(std::move(device)), fence_(std::move(fence)) {
    device_->require_own(fence_.get(), "the fence");
  }

  bool wait(uint64_t value, Deadline deadline) const override {
    device_->require_present();
    return fence_.wait(value, deadline);
  }
  void hold_until(uint64_t value) const override {
    device_->check(device_->queue()->Wait(fence_.get(), value), "cannot wait for the app's fence");
  }
  std::shared_ptr<DeviceWork> signal(uint64_t value) const override {
    device_->check(device_->queue()->Signal(fence_.get(), value), "cannot signal the app's fence");
    return work_until(device_, device_->mark());
  }

 private:
  std::shared_ptr<directml::Device> device_;
  directml::Fence fence_;
};

}  // namespace vulkite::host
