#include "host/session.h"

#include <fmt/ranges.h>
#include <onnxruntime_session_options_config_keys.h>

#include <future>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/paths.h"
#include "base/platform.h"

namespace vulkite::host {
namespace {

// Asked first, so that a mistyped path does not wait for Vulkan to start.
void require_file(const std::filesystem::path& model) {
  std::error_code error;
  if (std::filesystem::is_regular_file(model, error)) return;
  fail(ErrorCode::kNotFound, "cannot load the model '{}': {}", to_text(model),
       error ? error.message() : "it is not a file");
}

OwnedSession create_session(const Runtime& runtime, OrtSessionOptions* settings,
                            const ModelSource& model) {
  OrtSession* session = nullptr;
  if (model.bytes.empty()) {
    check(ort().CreateSession(runtime.environment(), model.file.c_str(), settings, &session),
          fmt::format("cannot load the model '{}'", to_text(model.file)));
    return OwnedSession(session);
  }
  // With no folder, ONNX Runtime would read whatever files the model names from the working
  // directory. Nothing can lie below this one.
  const std::string folder = model.data_folder.empty()
                                 ? fmt::format("{}/no data_folder was given", kNowhere)
                                 : model.data_folder;
  check(ort().AddSessionConfigEntry(
      settings, kOrtSessionOptionsModelExternalInitializersFileFolderPath, folder.c_str()));
  check(ort().CreateSessionFromArray(runtime.environment(), model.bytes.data(), model.bytes.size(),
                                     settings, &session),
        "cannot load the model from memory");
  return OwnedSession(session);
}

void require_whole(const Placement& placement, const ListedDevice& device) {
  if (placement.declined.empty()) return;
  const DeclinedNode& first = placement.declined.front();
  fail(ErrorCode::kUnsupported,
       "the session is strict, and '{}' leaves {} of the model's nodes to the CPU. The first is {} "
       "'{}': {}",
       device.name(), placement.declined.size(), first.op_type, first.name, first.reason);
}

// A GPU that Vulkan cannot open may yet open through DirectML.
std::vector<ListedDevice> routes_to(const std::vector<ListedDevice>& devices) {
  std::vector<ListedDevice> routes;
  for (const ListedDevice& device : devices) {
    routes.push_back(device);
    if (const auto& other = device.facts().through_directml) routes.push_back(*other);
  }
  return routes;
}

}  // namespace

Session::Session(const ModelSource& model, const SessionOptions& options) {
  if (model.bytes.empty()) require_file(model.file);
  // It loads while Vulkan starts, but not on Windows, where Wine 8 can deadlock on the two.
  auto loading =
      std::async(kIsWindows ? std::launch::deferred : std::launch::async, Runtime::shared);
  DeviceList candidates = find_devices(options.device, options.power);
  const std::shared_ptr<Runtime> runtime = loading.get();
  skipped_ = std::move(candidates.skipped);
  if (options.tracing) trace_.emplace();

  ErrorCode failure = ErrorCode::kNotFound;
  for (const ListedDevice& device : routes_to(candidates.devices)) {
    if (!device.is_cpu()) {
      if (const auto cause = try_device(runtime, device, model, options)) {
        skipped_.emplace_back(cause->what());
        if (cause->code() == ErrorCode::kDeviceLost) failure = cause->code();
      }
    } else if (!options.strict || skipped_.empty()) {  // with none skipped, the CPU was asked for
      load(runtime, device, model, options);
    }
    if (!runner_) continue;
    if (options.strict) require_whole(placement_, device);
    queue_ = std::make_unique<RunQueue>(runner_);
    return;
  }
  fail(failure, "no device opens: {}", fmt::join(skipped_, "; "));
}

// Returns the cause only if the device does not open. Any other fault would recur on the next
// device, or be hidden by it, so it is thrown.
std::optional<Error> Session::try_device(const std::shared_ptr<Runtime>& runtime,
                                         const ListedDevice& device, const ModelSource& model,
                                         const SessionOptions& options) {
  // The device opens while ONNX Runtime reads and optimises the model; the provider then shares it.
  auto opening = std::async(std::launch::async, [&] { device.route->open(); });
  try {
    load(runtime, device, model, options);
    return {};
  } catch (const Error&) {
    try {
      opening.get();
    } catch (const Error& cause) {
      return cause;
    }
    throw;
  }
}

void Session::load(const std::shared_ptr<Runtime>& runtime, const ListedDevice& device,
                   const ModelSource& model, const SessionOptions& options) {
  OrtSessionOptions* settings = nullptr;
  check(ort().CreateSessionOptions(&settings));
  const OrtOwned<OrtSessionOptions, &OrtApi::ReleaseSessionOptions> owned(settings);
  if (trace_) trace_->enable(settings);

  placement_ = {};
  const auto create = [&] { return create_session(*runtime, settings, model); };
  if (device.is_cpu()) {
    runner_ = std::make_shared<Runner>(runtime, device, create());
  } else {
    runner_ = device.route->load({runtime, settings, options.provider_options, skipped_, create},
                                 placement_);
  }
}

Outputs Session::run(const Inputs& inputs, Outputs outputs) const {
  runner_->check_arguments(inputs, outputs);
  wait_for_turn(inputs, outputs);
  return runner_->run(inputs, std::move(outputs));
}

std::shared_ptr<Fence> Session::submit(RunRequest request) const {
  runner_->check_arguments(request.inputs, request.outputs);
  return queue_->submit(std::move(request));
}

void Session::save_trace(const std::filesystem::path& path) {
  if (!trace_) fail(ErrorCode::kInvalidArgument, "session was opened without tracing");
  trace_->save(runner_->session(), path);
}

}  // namespace vulkite::host
