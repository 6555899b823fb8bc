// Times a model through vulkite and through bare ONNX Runtime, which has a device of its own. The
// cases take turns, so that a busy machine slows them alike.
//
// Arguments: the model, which has one float32 input of a fixed shape and one output, and the number
// of rounds. Prints each case's name and its seconds in each round.

#define ORT_API_MANUAL_INIT
// clang-format off: ONNX Runtime's headers come after Direct3D's
#include "directml/com.h"
#include <dml_provider_factory.h>
#include <onnxruntime_cxx_api.h>
// clang-format on

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <random>

#include "base/error.h"
#include "base/paths.h"
#include "base/shared_library.h"
#include "vulkite/vulkite.hpp"

namespace {

using Microsoft::WRL::ComPtr;
using vulkite::SharedLibrary;

constexpr uint32_t kOnnxRuntimeVersion = 24;
constexpr int kWarmUpRounds = 3;

void require(bool holds, const char* what) {
  if (!holds) vulkite::fail(vulkite::ErrorCode::kInternal, "{}", what);
}

Ort::SessionOptions directml_options(const std::filesystem::path& folder) {
  ComPtr<ID3D12Device> device;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<IDMLDevice> directml;
  const D3D12_COMMAND_QUEUE_DESC compute{.Type = D3D12_COMMAND_LIST_TYPE_COMPUTE};
  require(SharedLibrary("d3d12.dll")
                      .function<PFN_D3D12_CREATE_DEVICE>("D3D12CreateDevice")(
                          nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)) == S_OK &&
              device->CreateCommandQueue(&compute, IID_PPV_ARGS(&queue)) == S_OK &&
              SharedLibrary(folder / "DirectML.dll")
                      .function<decltype(&DMLCreateDevice1)>("DMLCreateDevice1")(
                          device.Get(), DML_CREATE_DEVICE_FLAG_NONE, DML_FEATURE_LEVEL_5_0,
                          IID_PPV_ARGS(&directml)) == S_OK,
          "cannot open DirectML");
  const void* api = nullptr;
  Ort::ThrowOnError(Ort::GetApi().GetExecutionProviderApi("DML", kOnnxRuntimeVersion, &api));
  Ort::SessionOptions options;
  options.DisableMemPattern().AddConfigEntry("session.disable_cpu_ep_fallback", "1");
  Ort::ThrowOnError(static_cast<const OrtDmlApi*>(api)->SessionOptionsAppendExecutionProvider_DML1(
      options, directml.Get(), queue.Get()));
  return options;
}

struct Case {
  const char* name;
  std::function<void()> run;
  std::vector<double> seconds;
};

void time_in_turns(std::vector<Case> cases, int rounds) {
  std::random_device seed;
  std::minstd_rand generator(seed());
  for (int round = -kWarmUpRounds; round < rounds; ++round) {
    std::ranges::shuffle(cases, generator);
    for (Case& each : cases) {
      const auto start = std::chrono::steady_clock::now();
      each.run();
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      if (round >= 0) each.seconds.push_back(taken.count());
    }
  }
  for (const Case& each : cases) fmt::print("{} {}\n", each.name, fmt::join(each.seconds, " "));
}

void compare(const char* model, int rounds) {
  const vulkite::Session ours(model, {.device = "directml", .strict = true});
  const vulkite::ValueInfo input = ours.inputs().front();
  const std::string output_name = ours.outputs().front().name;
  const vulkite::Shape shape = input.shape.value_or({});
  vulkite::Tensor x(VULKITE_ELEMENT_FLOAT32, shape);
  std::vector<float> values(x.size_bytes() / sizeof(float));
  std::ranges::generate(values,
                        [step = 0]() mutable { return static_cast<float>(step++ % 17) / 8; });
  x.write(values);
  const vulkite::Tensor y = ours.run({x}).front();
  const auto device_x = vulkite::Tensor::from(values, shape, ours.device());
  const vulkite::Tensor device_y(y.type(), y.shape(), ours.device());

  const auto folder = vulkite::own_library_path().parent_path();
  Ort::InitApi(SharedLibrary(folder / "onnxruntime.dll")
                   .function<decltype(&OrtGetApiBase)>("OrtGetApiBase")()
                   ->GetApi(kOnnxRuntimeVersion));
  const Ort::Env environment;
  Ort::Session bare(environment, vulkite::to_path(model).c_str(), directml_options(folder));
  const auto bare_x =
      Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault),
                               values.data(), values.size(), shape.data(), shape.size());
  Ort::Value bare_y(nullptr);  // the first run makes it, as it does the bound one
  Ort::IoBinding binding(bare);
  binding.BindInput(input.name.c_str(), bare_x);  // copies it to the device
  binding.BindOutput(output_name.c_str(),
                     Ort::MemoryInfo("DML", OrtDeviceAllocator, 0, OrtMemTypeDefault));
  const Ort::RunOptions no_options(nullptr);
  const char* const names[] = {input.name.c_str(), output_name.c_str()};

  time_in_turns(
      {{"bare_device",
        [&] {
          bare.Run(no_options, binding);
          binding.SynchronizeOutputs();
        }},
       {"bare_host", [&] { bare.Run(no_options, &names[0], &bare_x, 1, &names[1], &bare_y, 1); }},
       {"device", [&] { ours.run({device_x}, {device_y}); }},
       {"fenced", [&] { ours.submit({device_x}, {device_y}).wait(); }},
       {"host", [&] { ours.run({x}, {y}); }}},
      rounds);
  const std::span expected(bare_y.GetTensorData<float>(), y.size_bytes() / sizeof(float));
  require(std::ranges::equal(y.read<float>(), expected) &&
              std::ranges::equal(device_y.read<float>(), expected),
          "the outputs differ");
}

}  // namespace

int main(int count, char** arguments) try {
  require(count == 3, "expected a model and a number of rounds");
  compare(arguments[1], std::stoi(arguments[2]));
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
