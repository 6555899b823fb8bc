// An app shares its D3D12 objects with vulkite, and prints what comes of it for test_sharing.py.
//
// Usage: sharing api|importer|refusals. The working directory holds negation.onnx.

#include <fmt/ranges.h>

#include <future>
#include <numeric>

#include "base/shared_library.h"
#include "shared_object.h"
#include "vulkite/vulkite.hpp"

// clang-format off: it defines macros of windows.h again
#include "provider/runtime.h"
// clang-format on

namespace vulkite {
namespace {

constexpr uint64_t kBytes = sizeof SharedObject::floats;
constexpr int64_t kCount = 64;
constexpr size_t kOutput = 128;  // in floats
constexpr std::chrono::milliseconds kAWhile{200};

// Gives the input only once the run should be waiting, and prints the floats round the output.
void play_the_app(const SharedHandle& memory, const SharedHandle& fence) {
  const bool ran_early = fence->reaches(2, kAWhile.count());
  std::ranges::iota(memory->floats, 1);
  fence->count = 1;
  const bool signalled = fence->reaches(2, 60'000);
  fmt::print("{} {} {}\n", ran_early, signalled,
             fmt::join(std::span(memory->floats).subspan(kOutput - 1, kCount + 2), " "));
}

Tensor view(const Device& device, vulkite_handle_type type, int64_t handle, size_t first = 0,
            int32_t memory_type = -1) {
  return Tensor::imported(VULKITE_ELEMENT_FLOAT32, {kCount}, device,
                          {type, memory_type, handle, kBytes, first * sizeof(float)});
}

void share_through_the_api() {
  const Device device = DeviceList("gpu").devices().at(0);
  fmt::print("{}\n", device.luid() == kAdapterLuid);
  const Session session("negation.onnx", {.device = device.id(), .strict = true});
  for (const auto& [memory_type, fence_type] :
       {std::pair(VULKITE_HANDLE_D3D12_RESOURCE, VULKITE_HANDLE_D3D12_FENCE),
        {VULKITE_HANDLE_D3D12_HEAP, VULKITE_HANDLE_D3D12_FENCE},
        {VULKITE_HANDLE_OPAQUE_WIN32, VULKITE_HANDLE_OPAQUE_WIN32}}) {
    SharedHandle memory(memory_type);
    SharedHandle fence(fence_type);
    const Tensor input = view(device, memory_type, memory.number());
    const Tensor output = view(device, memory_type, memory.number(), kOutput);
    const Semaphore semaphore(device, fence_type, fence.number());
    if (!memory.close() || !fence.close()) throw std::runtime_error("the app's handle was closed");
    const Fence done = session.submit({input}, {output}, semaphore.at(1), semaphore.at(2));
    play_the_app(memory, fence);
    done.wait();
  }
}

void print_refusals() {
  const Device device = DeviceList("gpu").devices().at(0);
  const auto print = [](const auto& attempt) {
    try {
      attempt();
      fmt::print("accepted\n");
    } catch (const Exception& error) {
      fmt::print("{} {}\n", error.code(), error.what());
    }
  };
  constexpr auto kBuffer = VULKITE_HANDLE_D3D12_RESOURCE;
  constexpr auto kFence = VULKITE_HANDLE_D3D12_FENCE;
  print([&] { view(device, kBuffer, SharedHandle(kBuffer, kAdapterLuid + 1).number()); });
  print([&] { Semaphore(device, kFence, SharedHandle(kFence, kAdapterLuid + 1).number()); });
  print([&] { view(device, kBuffer, 0x7FF0); });
  print([&] { Semaphore(device, kFence, -1); });
  print([&] { view(device, kFence, SharedHandle(kFence).number()); });
  print([&] { view(device, VULKITE_HANDLE_OPAQUE_FD, 0); });
  print([&] { view(device, kBuffer, SharedHandle(kBuffer).number(), 0, 1); });
}

// The app has ONNX Runtime's environment to itself. What it makes there lasts until it ends.
void share_through_the_importer() {
  const std::filesystem::path folder = own_library_path().parent_path();
  const provider::Runtime ort(*SharedLibrary(folder / "onnxruntime.dll")
                                   .function<decltype(&OrtGetApiBase)>("OrtGetApiBase")()
                                   ->GetApi(provider::kOldestVersion));
  auto* environment = ort.get<OrtEnv*>(ort->CreateEnv, ORT_LOGGING_LEVEL_WARNING, "app");
  ort.check(ort->RegisterExecutionProviderLibrary(environment, "vulkite",
                                                  (folder / "vulkite.dll").c_str()));
  const OrtEpDevice* const* listed = nullptr;
  const auto count = ort.get<size_t>(ort->GetEpDevices, environment, &listed);
  const OrtEpDevice* device = *std::ranges::find_if(listed, listed + count, [&](auto* each) {
    const char* luid = ort->GetKeyValue(ort->EpDevice_EpMetadata(each), "luid");
    return luid != nullptr && luid == std::to_string(kAdapterLuid);
  });
  auto* options = ort.get<OrtSessionOptions*>(ort->CreateSessionOptions);
  ort.check(ort->AddSessionConfigEntry(options, "session.disable_cpu_ep_fallback", "1"));
  ort.check(ort->SessionOptionsAppendExecutionProvider_V2(options, environment, &device, 1, nullptr,
                                                          nullptr, 0));

  const OrtInteropApi& interop = *ort->GetInteropApi();
  auto* importer = ort.get<OrtExternalResourceImporter*>(
      interop.CreateExternalResourceImporterForDevice, device);
  constexpr auto kMemoryType = ORT_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE;
  constexpr auto kFenceType = ORT_EXTERNAL_SEMAPHORE_D3D12_FENCE;
  fmt::print("{}\n", ort.get<bool>(interop.CanImportMemory, importer, kMemoryType) &&
                         ort.get<bool>(interop.CanImportSemaphore, importer, kFenceType));
  const SharedHandle memory(VULKITE_HANDLE_D3D12_RESOURCE);
  const SharedHandle fence(VULKITE_HANDLE_D3D12_FENCE);
  const OrtExternalMemoryDescriptor buffer{provider::kOldestVersion, kMemoryType, memory.get(),
                                           kBytes, 0};
  auto* imported = ort.get<OrtExternalMemoryHandle*>(interop.ImportMemory, importer, &buffer);
  const auto tensor_at = [&](size_t first) {
    const OrtExternalTensorDescriptor tensor{provider::kOldestVersion,
                                             ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &kCount, 1,
                                             first * sizeof(float)};
    return ort.get<OrtValue*>(interop.CreateTensorFromMemory, importer, imported, &tensor);
  };
  const OrtExternalSemaphoreDescriptor shared{provider::kOldestVersion, kFenceType, fence.get()};
  auto* semaphore =
      ort.get<OrtExternalSemaphoreHandle*>(interop.ImportSemaphore, importer, &shared);
  auto* stream = ort.get<OrtSyncStream*>(ort->CreateSyncStreamForEpDevice, device, nullptr);
  auto* session = ort.get<OrtSession*>(ort->CreateSession, environment, L"negation.onnx", options);

  auto playing = std::async(std::launch::async, [&] { play_the_app(memory, fence); });
  const std::array names{"x", "y"};
  const OrtValue* input = tensor_at(0);
  OrtValue* output = tensor_at(kOutput);
  ort.check(interop.WaitSemaphore(importer, semaphore, stream, 1));
  ort.check(ort->Run(session, nullptr, names.data(), &input, 1, &names[1], 1, &output));
  ort.check(interop.SignalSemaphore(importer, semaphore, stream, 2));
  playing.get();
}

}  // namespace
}  // namespace vulkite

int main(int argc, char** argv) try {
  const std::string_view route = argc == 2 ? argv[1] : "";
  if (route == "api") vulkite::share_through_the_api();
  if (route == "importer") vulkite::share_through_the_importer();
  if (route == "refusals") vulkite::print_refusals();
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
