#include "host/runner.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "host/tensor_memory.h"

namespace vulkite::host {
namespace {

constexpr std::string_view kRunFailed = "the run failed";

std::vector<OrtValue*> values_of(const auto& tensors, const auto& indices) {
  std::vector<OrtValue*> values;
  values.reserve(indices.size());
  for (const size_t index : indices) {
    values.push_back(tensors[index] ? tensors[index]->value() : nullptr);
  }
  return values;
}

size_t index_of(const std::vector<ValueInfo>& values, const std::string& name) {
  return std::ranges::find(values, name, &ValueInfo::name) - values.begin();
}

}  // namespace

Runner::Runner(std::shared_ptr<Runtime> runtime, ListedDevice device, OwnedSession session)
    : runtime_(std::move(runtime)),
      device_(std::move(device)),
      session_(std::move(session)),
      inputs_(inputs_of(session_.get())),
      outputs_(outputs_of(session_.get())) {
  for (const ValueInfo& input : inputs_) input_names_.push_back(input.name.c_str());
  for (size_t index = 0; index < outputs_.size(); ++index) {
    const std::string& name = outputs_[index].name;
    if (const size_t input = index_of(inputs_, name); input < inputs_.size()) {
      echoes_.push_back({.output = index, .source = input, .is_of_input = true});
    } else if (const size_t first = index_of(outputs_, name); first < index) {
      echoes_.push_back({.output = index, .source = first});
    } else {
      fetches_.indices.push_back(index);
      fetches_.names.push_back(name.c_str());
    }
  }
}

void Runner::check_arguments(const Inputs& inputs, const Outputs& outputs) const {
  const auto require_fit = [&](std::string_view role, const ValueInfo& declared,
                               const Tensor& tensor) {
    require_match(role, declared, tensor.type(), tensor.shape());
    if (!tensor.device().is_cpu() && !device_.has_id(tensor.device().id())) {
      require_same_device(fmt::format("{} '{}'", role, declared.name), tensor.device(), device_);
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

void Runner::run_to_host(const Inputs& inputs, Outputs& outputs) const {
  const auto feeds = values_of(inputs, std::views::iota(0UZ, inputs.size()));
  auto values = values_of(outputs, fetches_.indices);
  check(ort().Run(session(), nullptr, input_names_.data(), feeds.data(), feeds.size(),
                  fetches_.names.data(), values.size(), values.data()),
        kRunFailed);
  for (const auto [index, value] : std::views::zip(fetches_.indices, values)) {
    if (outputs[index]) continue;
    outputs[index] = std::make_shared<Tensor>(runtime_, ListedDevice{}, OwnedValue(value));
  }
}

void Runner::run_to_device(const Inputs& inputs, Outputs& outputs) const {
  OrtIoBinding* binding = nullptr;
  check(ort().CreateIoBinding(session(), &binding));
  const OrtOwned<OrtIoBinding, &OrtApi::ReleaseIoBinding> owned(binding);
  for (const auto [name, input] : std::views::zip(input_names_, inputs)) {
    check(ort().BindInput(binding, name, input->value()), kRunFailed);
  }
  const OrtMemoryInfo* memory = output_memory();
  for (const auto [name, index] : std::views::zip(fetches_.names, fetches_.indices)) {
    check(outputs[index] ? ort().BindOutput(binding, name, outputs[index]->value())
                         : ort().BindOutputToDevice(binding, name, memory));
  }
  check(ort().RunWithBinding(session(), nullptr, binding), kRunFailed);

  OrtValue** values = nullptr;
  size_t count = 0;
  OrtAllocator* allocator = host_allocator();
  check(ort().GetBoundOutputValues(binding, allocator, &values, &count));
  std::vector<OwnedValue> made(
      std::from_range, std::span(values, count) | std::views::transform([](OrtValue* value) {
                         return OwnedValue(value);
                       }));
  allocator->Free(allocator, static_cast<void*>(values));
  for (const auto [index, value] : std::views::zip(fetches_.indices, made)) {
    if (!outputs[index]) outputs[index] = take_output(std::move(value));
  }
}

const OrtMemoryInfo* Runner::output_memory() const { return host_memory(); }

std::shared_ptr<Tensor> Runner::take_output(OwnedValue value) const {
  // Its allocator calls into the session's provider.
  return std::make_shared<Tensor>(runtime_, device_, std::move(value), shared_from_this());
}

Outputs Runner::run(const Inputs& inputs, Outputs outputs) const {
  return execute(inputs, std::move(outputs), NewOutputs::kOnHost);
}

Outputs Runner::start(const Inputs& inputs, Outputs outputs, DeviceWork::List& /*work*/) const {
  return run(inputs, std::move(outputs));
}

Outputs Runner::execute(const Inputs& inputs, Outputs outputs, NewOutputs place) const {
  const bool to_device = place == NewOutputs::kOnDevice && std::ranges::contains(outputs, nullptr);
  if (!fetches_.names.empty()) {
    to_device ? run_to_device(inputs, outputs) : run_to_host(inputs, outputs);
  }
  for (const Echo& echo : echoes_) {
    const Tensor& source = echo.is_of_input ? *inputs[echo.source] : *outputs[echo.source];
    std::shared_ptr<Tensor>& output = outputs[echo.output];
    if (!output) {
      output =
          allocate_tensor(to_device ? device_ : ListedDevice{}, {source.type(), source.shape()});
    } else if (output->shape() != source.shape()) {
      fail(ErrorCode::kInvalidArgument, "output '{}' has the shape {}; expected {}",
           outputs_[echo.output].name, output->shape(), source.shape());
    }
    output->copy_from(source);
  }
  return outputs;
}

}  // namespace vulkite::host
