#include "host/runner.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "host/tensor_memory.h"

namespace vulkite::host {
namespace {

constexpr std::string_view kRunFailed = "the run failed";

// The two arrays that OrtApi::Run takes for its inputs, and again for its outputs.
struct Arguments {
  Arguments(std::span<const ValueInfo> declared, const auto& tensors) {
    names.reserve(declared.size());
    values.reserve(declared.size());
    for (size_t index = 0; index < declared.size(); ++index) {
      names.push_back(declared[index].name.c_str());
      values.push_back(tensors[index] ? tensors[index]->value() : nullptr);
    }
  }

  std::vector<const char*> names;
  std::vector<OrtValue*> values;
};

}  // namespace

Runner::Runner(std::shared_ptr<Runtime> runtime, ListedDevice device, OwnedSession session)
    : runtime_(std::move(runtime)),
      device_(std::move(device)),
      session_(std::move(session)),
      inputs_(inputs_of(session_.get())),
      outputs_(outputs_of(session_.get())) {}

void Runner::check_arguments(const Inputs& inputs, const Outputs& outputs) const {
  const auto require_fit = [&](std::string_view role, const ValueInfo& declared,
                               const Tensor& tensor) {
    require_match(role, declared, tensor.type(), tensor.shape());
    if (!tensor.device().is_cpu() && !device_.has_id(tensor.device().id())) {
      fail(ErrorCode::kInvalidArgument, "{} '{}' is on '{}'; the session runs on '{}'", role,
           declared.name, tensor.device().name(), device_.name());
    }
  };
  for (size_t index = 0; index < inputs.size(); ++index) {
    require_supported("input", inputs_[index]);
    if (inputs[index] == nullptr) {
      fail(ErrorCode::kInvalidArgument, "input '{}' is NULL", inputs_[index].name);
    }
    require_fit("input", inputs_[index], *inputs[index]);
  }
  for (size_t index = 0; index < outputs.size(); ++index) {
    require_supported("output", outputs_[index]);
    const auto& output = outputs[index];
    if (output == nullptr) continue;
    // Models misstate the shapes of their outputs, so ONNX Runtime checks these as it runs.
    require_fit("output", {.name = outputs_[index].name, .type = outputs_[index].type}, *output);
    if (std::ranges::count(inputs, output) + std::ranges::count(outputs, output) > 1) {
      fail(ErrorCode::kInvalidArgument, "the tensor for output '{}' is passed more than once",
           outputs_[index].name);
    }
  }
}

std::vector<OwnedValue> Runner::run_to_host(const Inputs& inputs, const Outputs& outputs) const {
  const Arguments feeds(inputs_, inputs);
  Arguments fetches(outputs_, outputs);
  std::vector<OwnedValue> made(outputs.size());
  check(ort().Run(session(), nullptr, feeds.names.data(), feeds.values.data(), inputs.size(),
                  fetches.names.data(), outputs.size(), fetches.values.data()),
        kRunFailed);
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!outputs[index]) made[index].reset(fetches.values[index]);
  }
  return made;
}

std::vector<OwnedValue> Runner::run_to_device(const Inputs& inputs, const Outputs& outputs) const {
  OrtIoBinding* binding = nullptr;
  check(ort().CreateIoBinding(session(), &binding));
  const OrtOwned<OrtIoBinding, &OrtApi::ReleaseIoBinding> owned(binding);
  for (size_t index = 0; index < inputs.size(); ++index) {
    check(ort().BindInput(binding, inputs_[index].name.c_str(), inputs[index]->value()),
          kRunFailed);
  }
  const OrtMemoryInfo* memory = runtime_->memory_info(device_);
  for (size_t index = 0; index < outputs.size(); ++index) {
    const char* name = outputs_[index].name.c_str();
    check(outputs[index] ? ort().BindOutput(binding, name, outputs[index]->value())
                         : ort().BindOutputToDevice(binding, name, memory));
  }
  check(ort().RunWithBinding(session(), nullptr, binding), kRunFailed);

  std::vector<OwnedValue> made(outputs.size());
  OrtValue** values = nullptr;
  size_t count = 0;
  OrtAllocator* allocator = host_allocator();
  check(ort().GetBoundOutputValues(binding, allocator, &values, &count));
  for (size_t index = 0; index < count; ++index) made[index].reset(values[index]);
  allocator->Free(allocator, static_cast<void*>(values));
  // A binding knows outputs by name.
  if (count != outputs.size()) fail(ErrorCode::kUnsupported, "the model names an output twice");
  return made;
}

Outputs Runner::run(const Inputs& inputs, Outputs outputs, NewOutputs place) const {
  const bool to_device = place == NewOutputs::kOnDevice && !device_.is_cpu() &&
                         std::ranges::contains(outputs, nullptr);
  auto made = to_device ? run_to_device(inputs, outputs) : run_to_host(inputs, outputs);
  for (size_t index = 0; index < outputs.size(); ++index) {
    std::shared_ptr<Tensor>& output = outputs[index];
    // For an output that is an input, ONNX Runtime writes nothing and hands back the input.
    const auto same = std::ranges::find(inputs_, outputs_[index].name, &ValueInfo::name);
    if (same != inputs_.end()) {
      const Tensor& input = *inputs[static_cast<size_t>(same - inputs_.begin())];
      if (!output) {
        output =
            allocate_tensor(to_device ? device_ : ListedDevice{}, {input.type(), input.shape()});
      }
      output->copy_from(input);
    } else if (!output && to_device) {
      // Its allocator calls into the session's provider.
      output =
          std::make_shared<Tensor>(runtime_, device_, std::move(made[index]), shared_from_this());
    } else if (!output) {
      output = std::make_shared<Tensor>(runtime_, ListedDevice{}, std::move(made[index]));
    }
  }
  return outputs;
}

}  // namespace vulkite::host
