// Uses the provider through stock ONNX Runtime's C++ API, with CPU fallback off.
//
// Usage: cpp_registration LIBVULKITE MODEL < INPUT
// The model has one fp32 input and one fp32 output, of fixed shapes. Numbers are text. Prints the
// output on two lines: from tensors on the host, then from tensors bound on the device.

#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <iostream>
#include <span>
#include <vector>

#include "base/environment.h"
#include "base/error.h"
#include "base/shared_library.h"
#include "provider/runtime_version.h"

namespace {

constexpr const char* kProvider = "VulkiteExecutionProvider";

Ort::Value make_tensor(OrtAllocator* allocator, const Ort::TypeInfo& type) {
  const std::vector<int64_t> shape = type.GetTensorTypeAndShapeInfo().GetShape();
  return Ort::Value::CreateTensor<float>(allocator, shape.data(), shape.size());
}

std::span<float> elements(Ort::Value& tensor) {
  return {tensor.GetTensorMutableData<float>(), tensor.GetTensorSizeInBytes() / sizeof(float)};
}

void copy(const Ort::Env& env, const Ort::Value& source, Ort::Value& destination) {
  const OrtValue* from = source;
  OrtValue* to = destination;
  Ort::ThrowOnError(Ort::GetApi().CopyTensors(env, &from, &to, nullptr, 1));
}

void print_output(Ort::Session& session, const Ort::Value& input, const Ort::Value& output,
                  const auto& fetch) {
  Ort::IoBinding binding(session);
  binding.BindInput(session.GetInputNames().at(0).c_str(), input);
  binding.BindOutput(session.GetOutputNames().at(0).c_str(), output);
  session.Run(Ort::RunOptions(), binding);
  for (const float element : fetch()) std::cout << fmt::format("{} ", element);
  std::cout << '\n';
}

void run_model(Ort::Env& env, const char* model) {
  std::vector<Ort::ConstEpDevice> devices = env.GetEpDevices();
  std::erase_if(devices, [](auto device) { return device.EpName() != std::string(kProvider); });
  if (devices.empty()) vulkite::fail(vulkite::ErrorCode::kNotFound, "vulkite lists no device");

  Ort::SessionOptions options;
  options.AddConfigEntry("session.disable_cpu_ep_fallback", "1");
  options.AppendExecutionProvider_V2(env, devices, Ort::KeyValuePairs());
  Ort::Session session(env, model, options);

  Ort::AllocatorWithDefaultOptions host;
  Ort::Value input = make_tensor(host, session.GetInputTypeInfo(0));
  Ort::Value output = make_tensor(host, session.GetOutputTypeInfo(0));
  for (float& element : elements(input)) std::cin >> element;
  print_output(session, input, output, [&] { return elements(output); });

  auto device = env.CreateSharedAllocator(devices[0], OrtDeviceMemoryType_DEFAULT,
                                          OrtDeviceAllocator, nullptr);
  Ort::Value device_input = make_tensor(device, session.GetInputTypeInfo(0));
  Ort::Value device_output = make_tensor(device, session.GetOutputTypeInfo(0));
  copy(env, input, device_input);
  std::ranges::fill(elements(output), 0.0F);
  print_output(session, device_input, device_output, [&] {
    copy(env, device_output, output);
    return elements(output);
  });
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) vulkite::fail(vulkite::ErrorCode::kInvalidArgument, "expected LIBVULKITE MODEL");
  const vulkite::SharedLibrary runtime(vulkite::environment_variable("VULKITE_ONNXRUNTIME"));
  const OrtApi* api = runtime.function<decltype(&OrtGetApiBase)>("OrtGetApiBase")()->GetApi(
      vulkite::provider::kApiVersion);
  if (api == nullptr) vulkite::fail(vulkite::ErrorCode::kUnsupported, "ONNX Runtime is too old");
  Ort::InitApi(api);

  Ort::Env env;
  env.RegisterExecutionProviderLibrary(kProvider, argv[1]);
  run_model(env, argv[2]);
  env.UnregisterExecutionProviderLibrary(kProvider);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
