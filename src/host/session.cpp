#include "host/session.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "vulkan/instance.h"

namespace vulkite::host {
namespace {

// Asked first, so that a mistyped path does not wait for Vulkan to start.
void require_file(const std::filesystem::path& model) {
  std::error_code error;
  if (std::filesystem::is_regular_file(model, error)) return;
  fail(ErrorCode::kNotFound, "cannot load the model '{}': {}", model.string(),
       error ? error.message() : "it is not a file");
}

void append_provider(OrtSessionOptions* settings, Runtime& runtime, const ListedDevice& gpu,
                     const SessionOptions& options) {
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : options.provider_options) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  const OrtEpDevice* device = runtime.provider_device(gpu);
  check(ort().SessionOptionsAppendExecutionProvider_V2(settings, runtime.environment(), &device, 1,
                                                       keys.data(), values.data(), keys.size()),
        "cannot select the provider");
}

void require_count(std::string_view argument, size_t count, size_t expected) {
  if (count != expected) {
    fail(ErrorCode::kInvalidArgument, "{} is {}; the model has {}", argument, count, expected);
  }
}

// The two arrays that OrtApi::Run takes for its inputs, and again for its outputs.
struct Arguments {
  Arguments(std::span<const ValueInfo> declared, std::span<const Tensor* const> tensors) {
    names.reserve(declared.size());
    values.reserve(declared.size());
    for (size_t index = 0; index < declared.size(); ++index) {
      names.push_back(declared[index].name.c_str());
      values.push_back(tensors[index] != nullptr ? tensors[index]->value() : nullptr);
    }
  }

  std::vector<const char*> names;
  std::vector<OrtValue*> values;
};

}  // namespace

Session::Session(const std::filesystem::path& model, const SessionOptions& options) {
  require_file(model);
  auto runtime = std::async(std::launch::async, Runtime::shared);  // loads while Vulkan starts
  DeviceList candidates = find_devices(options.device);
  runtime_ = runtime.get();
  skipped_ = std::move(candidates.skipped);

  for (const ListedDevice& device : candidates.devices) {
    if (device.is_cpu()) {
      load(device, model, options);
    } else if (!try_gpu(device, model, options)) {
      continue;
    }
    device_ = device;
    inputs_ = inputs_of(session_.get());
    outputs_ = outputs_of(session_.get());
    return;
  }
  fail(ErrorCode::kNotFound, "{}", fmt::join(skipped_, "; "));
}

// False if the device does not open. Any other fault would recur on the next device, or be hidden
// by it, so it is thrown.
bool Session::try_gpu(const ListedDevice& gpu, const std::filesystem::path& model,
                      const SessionOptions& options) {
  // The device opens while ONNX Runtime reads and optimises the model; the provider then shares it.
  auto opening =
      std::async(std::launch::async, [&] { return Instance::shared().open(gpu.gpu.value()); });
  try {
    load(gpu, model, options);
    return true;
  } catch (const Error&) {
    try {
      opening.get();
    } catch (const Error& cause) {
      skipped_.push_back(fmt::format("Vulkan cannot open '{}': {}", gpu.name(), cause.what()));
      return false;
    }
    throw;
  }
}

void Session::load(const ListedDevice& device, const std::filesystem::path& model,
                   const SessionOptions& options) {
  OrtSessionOptions* settings = nullptr;
  check(ort().CreateSessionOptions(&settings));
  const OrtOwned<OrtSessionOptions, &OrtApi::ReleaseSessionOptions> owned(settings);
  if (!device.is_cpu()) append_provider(settings, *runtime_, device, options);

  const PlacementWatch watch;
  OrtSession* session = nullptr;
  check(ort().CreateSession(runtime_->environment(), model.c_str(), settings, &session),
        fmt::format("cannot load the model '{}'", model.string()));
  session_.reset(session);
  placement_ = watch.placement();
}

void Session::check_arguments(std::span<const Tensor* const> inputs,
                              std::span<Tensor* const> outputs) const {
  require_count("input_count", inputs.size(), inputs_.size());
  require_count("output_count", outputs.size(), outputs_.size());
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
    const Tensor* output = outputs[index];
    if (output == nullptr) continue;
    // Models misstate the shapes of their outputs, so ONNX Runtime checks these as it runs.
    require_fit("output", {.name = outputs_[index].name, .type = outputs_[index].type}, *output);
    if (std::ranges::count(inputs, output) + std::ranges::count(outputs, output) > 1) {
      fail(ErrorCode::kInvalidArgument, "the tensor for output '{}' is passed more than once",
           outputs_[index].name);
    }
  }
}

std::vector<std::unique_ptr<Tensor>> Session::run(std::span<const Tensor* const> inputs,
                                                  std::span<Tensor* const> outputs) const {
  check_arguments(inputs, outputs);
  const Arguments feeds(inputs_, inputs);
  Arguments fetches(outputs_, outputs);
  std::vector<OwnedValue> new_values(outputs.size());
  check(ort().Run(session_.get(), nullptr, feeds.names.data(), feeds.values.data(), inputs.size(),
                  fetches.names.data(), outputs.size(), fetches.values.data()),
        "the run failed");
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (outputs[index] == nullptr) new_values[index].reset(fetches.values[index]);
  }

  std::vector<std::unique_ptr<Tensor>> results(outputs.size());
  for (size_t index = 0; index < outputs.size(); ++index) {
    Tensor* output = outputs[index];
    // For an output that is an input, ONNX Runtime writes nothing and hands back the input.
    const auto same = std::ranges::find(inputs_, outputs_[index].name, &ValueInfo::name);
    if (same != inputs_.end()) {
      const Tensor& input = *inputs[static_cast<size_t>(same - inputs_.begin())];
      if (output == nullptr) {
        results[index] = std::make_unique<Tensor>(ListedDevice{}, input.type(), input.shape());
        output = results[index].get();
      }
      output->copy_from(input);
    } else if (output == nullptr) {
      results[index] = std::make_unique<Tensor>(runtime_, std::move(new_values[index]));
    }
  }
  return results;
}

}  // namespace vulkite::host
