#include "host/directml/runner.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/tensor_size.h"
#include "host/directml/api.h"
#include "host/directml/placement.h"
#include "host/directml/tensor.h"

namespace vulkite::host {
namespace {

using directml::Ticket;

class DirectMlWork final : public DeviceWork {
 public:
  DirectMlWork(std::shared_ptr<directml::Device> device, Ticket ticket)
      : device_(std::move(device)), ticket_(ticket) {}

  bool wait(Deadline deadline) const override { return device_->wait(ticket_, deadline); }

 private:
  std::shared_ptr<directml::Device> device_;
  Ticket ticket_;
};

// ONNX Runtime gives one code to all of DirectML's failures, with the HRESULT in the text.
[[noreturn]] void throw_by_cause(const directml::Device& device, const Error& error) {
  device.require_present();
  const bool is_full = std::string_view(error.what()).contains("8007000E");
  throw Error(is_full ? ErrorCode::kOutOfMemory : error.code(), error.what());
}

class DirectMlRunner final : public Runner {
 public:
  DirectMlRunner(std::shared_ptr<directml::Device> device, const ListedDevice& listed,
                 const Loading& loading)
      : Runner(loading.runtime, listed, loading.create_session()), device_(std::move(device)) {
    OrtAllocator* allocator = nullptr;
    check(ort().CreateAllocator(session(), directml_memory(), &allocator));
    allocator_.reset(allocator);
  }

  Outputs run(const Inputs& inputs, Outputs outputs) const override {
    const bool leaves_work = std::ranges::any_of(
        outputs, [](const auto& output) { return buffer_of(output.get()) != nullptr; });
    const Ticket ticket = issue(inputs, outputs, NewOutputs::kOnHost);
    device_->wait(ticket, leaves_work ? kNever : kAtOnce);
    return outputs;
  }

  Outputs start(const Inputs& inputs, Outputs outputs, DeviceWork::List& work) const override {
    work.push_back(work_until(device_, issue(inputs, outputs, NewOutputs::kOnDevice)));
    return outputs;
  }

 protected:
  const OrtMemoryInfo* output_memory() const override { return directml_memory(); }

  std::shared_ptr<Tensor> take_output(OwnedValue value) const override {
    // The provider takes the memory back only between runs, and a release should not wait for one.
    const std::shared_ptr<OwnedValue> loan(new OwnedValue(std::move(value)),
                                           [this, keep = shared_from_this()](OwnedValue* done) {
                                             const std::scoped_lock lock(returned_mutex_);
                                             returned_.emplace_back(done);
                                           });
    const auto [type, shape] = form_of(loan->get());
    const TensorForm form{type, shape};
    const size_t size_bytes = checked_size_bytes(type, shape);
    if (size_bytes == 0) {  // it has no resource
      return tensor_in(std::make_unique<directml::Buffer>(device_, 0), device(), form);
    }
    void* allocation = nullptr;
    check(ort().GetTensorMutableData(loan->get(), &allocation));
    directml::ComPtr<ID3D12Resource> resource;
    check(directml_api().GetD3D12ResourceFromAllocation(allocator_.get(), allocation, &resource));
    return tensor_in(std::make_unique<directml::Buffer>(device_, resource.Get(), size_bytes),
                     device(), form, loan);
  }

 private:
  static void for_each_buffer(const Inputs& inputs, const Outputs& outputs, auto visit) {
    const auto visit_tensor = [&](const auto& tensor) {
      if (const directml::Buffer* buffer = buffer_of(tensor.get())) visit(*buffer);
    };
    std::ranges::for_each(inputs, visit_tensor);
    std::ranges::for_each(outputs, visit_tensor);
  }

  // ONNX Runtime submits the commands, and waits only for what it reads back. So a run on host
  // tensors alone needs no ticket.
  Ticket issue(const Inputs& inputs, Outputs& outputs, NewOutputs place) const {
    device_->require_present();
    // A device that is opened again after its removal has the same id.
    for_each_buffer(inputs, outputs, [](const auto& buffer) { buffer.device().require_present(); });
    const auto mark = [&] {
      Ticket ticket = 0;
      for_each_buffer(inputs, outputs, [&](const auto& buffer) {
        if (ticket == 0) ticket = device_->mark();
        buffer.use_until(ticket);
      });
      return ticket;
    };
    const std::scoped_lock lock(provider_mutex_);
    free_returned();
    try {
      outputs = execute(inputs, outputs, place);
    } catch (const Error& error) {
      mark();  // the device may have a part of the run
      throw_by_cause(*device_, error);
    }
    return mark();
  }

  void free_returned() const {
    const std::scoped_lock lock(returned_mutex_);
    returned_.clear();
  }

  std::shared_ptr<directml::Device> device_;
  OrtOwned<OrtAllocator, &OrtApi::ReleaseAllocator> allocator_;
  // Each session has a provider of its own, and none of that is thread-safe.
  mutable std::mutex provider_mutex_;
  mutable std::mutex returned_mutex_;
  mutable std::vector<std::unique_ptr<OwnedValue>> returned_;
};

}  // namespace

std::shared_ptr<Runner> load_on_directml(const std::shared_ptr<directml::Device>& device,
                                         const ListedDevice& listed, const Loading& loading,
                                         Placement& placement) try {
  // The provider needs these two.
  check(ort().DisableMemPattern(loading.settings));
  check(ort().SetSessionExecutionMode(loading.settings, ORT_SEQUENTIAL));
  check(directml_api().SessionOptionsAppendExecutionProvider_DML1(
            loading.settings, device->directml(), device->queue()),
        "cannot select DirectML");
  DirectMlPlacement watch(loading.settings);
  auto runner = std::make_shared<DirectMlRunner>(device, listed, loading);
  placement = watch.of(runner->session());
  return runner;
} catch (const Error& error) {
  throw_by_cause(*device, error);
}

std::shared_ptr<DeviceWork> work_until(std::shared_ptr<directml::Device> device, Ticket ticket) {
  return std::make_shared<DirectMlWork>(std::move(device), ticket);
}

}  // namespace vulkite::host
