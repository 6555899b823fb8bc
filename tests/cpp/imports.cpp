// An app shares its memory and a semaphore with vulkite, through the C++ header and through ONNX
// Runtime's importer. The working directory holds model.onnx, which negates a vector of floats,
// and LIBVULKITE names the library.

#include <gtest/gtest.h>
#include <onnxruntime_c_api.h>

#include <bit>
#include <future>
#include <numeric>

#include "base/environment.h"
#include "base/shared_library.h"
#include "provider/runtime.h"
#include "sharing_app.h"
#include "vulkite/vulkite.hpp"

namespace vulkite {
namespace {

constexpr int kLongMilliseconds = 60'000;
constexpr std::chrono::milliseconds kAWhile{50};
constexpr vulkite_element_type kFloat = VULKITE_ELEMENT_FLOAT32;

std::vector<float> counting() {
  std::vector<float> values(SharingApp::kFloats);
  std::ranges::iota(values, 1);
  return values;
}

// Where a run reads and writes in the app's memory, in floats.
struct Places {
  size_t input;
  size_t output;
  int64_t count;

  std::vector<float> expected() const {
    std::vector<float> values = counting();
    for (int64_t index = 0; index < count; ++index) values[output + index] = -values[input + index];
    return values;
  }
};

constexpr Places kAligned{.input = 0, .output = 512, .count = 256};

std::string message_of(const auto& call) {
  try {
    call();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

#define EXPECT_ERROR(statement, text) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, message_of([&] { statement; }))

class HostApi : public testing::Test {
 protected:
  vulkite_external_memory memory_at(size_t first) const {
    return {VULKITE_HANDLE_OPAQUE_FD, -1, app_.memory_descriptor(), SharingApp::kBytes,
            first * sizeof(float)};
  }

  Tensor view(size_t first, int64_t count) const {
    return Tensor::imported(kFloat, {count}, session_.device(), memory_at(first));
  }

  SharingApp app_;
  Session session_{"model.onnx", {.device = "gpu", .strict = true}};
  Semaphore semaphore_{session_.device(), VULKITE_HANDLE_OPAQUE_FD, app_.semaphore_descriptor()};
};

TEST_F(HostApi, RunsWriteTheirOutputAndNoOtherByte) {
  for (const Places places : {kAligned, Places{0, 64, 3}, Places{1021, 5, 3}, Places{7, 960, 64}}) {
    app_.write(counting());
    session_.run({view(places.input, places.count)}, {view(places.output, places.count)});
    EXPECT_EQ(app_.read(), places.expected());
  }
}

TEST_F(HostApi, ARunWaitsForTheSemaphoreAndHoldsUpNothingElse) {
  const Fence fence =
      session_.submit({view(kAligned.input, kAligned.count)},
                      {view(kAligned.output, kAligned.count)}, semaphore_.at(1), semaphore_.at(2));
  EXPECT_FALSE(fence.wait_for(kAWhile));
  EXPECT_FALSE(fence.is_done());
  EXPECT_EQ(session_.run({Tensor::from<float>({4}, {1})})[0].read<float>(), std::vector{-4.0F});

  app_.write(counting());
  app_.signal(1);
  ASSERT_TRUE(app_.wait(2, kLongMilliseconds));
  EXPECT_EQ(app_.read(), kAligned.expected());
  fence.wait();
}

TEST_F(HostApi, ARunThatFailsStillSignals) {
  const Fence fence = session_.submit({view(0, 4)}, {view(64, 5)}, {}, semaphore_.at(1));
  EXPECT_THROW(fence.wait(), Exception);
  EXPECT_TRUE(app_.wait(1, kLongMilliseconds));
  EXPECT_ERROR(session_.submit({view(0, 4)}, {}, {}, semaphore_.at(1)).wait(), "has reached");
}

TEST_F(HostApi, ReleasingASessionFailsTheRunsThatStillWait) {
  const Fence fence =
      Session("model.onnx").submit({view(0, 4)}, {}, semaphore_.at(1), semaphore_.at(2));
  EXPECT_ERROR(fence.wait(), "released while it waited");
  EXPECT_FALSE(app_.wait(1, kAWhile.count()));
}

TEST_F(HostApi, ARunWhoseInputFailedSignalsOnlyAfterItsWait) {
  const Tensor spoilt = view(64, 5);
  session_.submit({view(0, 4)}, {spoilt});
  const Fence fence = session_.submit({spoilt}, {}, semaphore_.at(1), semaphore_.at(2));
  EXPECT_FALSE(app_.wait(1, 4 * kAWhile.count()));
  app_.signal(1);
  EXPECT_TRUE(app_.wait(2, kLongMilliseconds));
  EXPECT_THROW(fence.wait(), Exception);
}

TEST_F(HostApi, MemoryIsFreedAfterARunThatSignals) {
  constexpr int64_t kFloats = 20'000'000;
  const uint64_t before = session_.device().held_bytes();
  session_.submit({Tensor(kFloat, {kFloats}, session_.device())}, {}, {}, semaphore_.at(1)).wait();
  const Device device = DeviceList("gpu").devices()[0];
  session_ = Session("model.onnx");
  EXPECT_LT(device.held_bytes(), before + kFloats * sizeof(float));
}

TEST_F(HostApi, WrongArgumentsAreNamed) {
  EXPECT_ERROR(view(1021, 4), "offset_bytes 4084");
  EXPECT_ERROR(Tensor::imported(kFloat, {1}, DeviceList("cpu").devices()[0], memory_at(0)),
               "device is the CPU");
  vulkite_external_memory memory = memory_at(0);
  memory.memory_type = 40;
  EXPECT_ERROR(Tensor::imported(kFloat, {1}, session_.device(), memory), "memory_type");
  EXPECT_ERROR(Semaphore(session_.device(), VULKITE_HANDLE_OPAQUE_FD, -5), "handle -5");
  EXPECT_ERROR(Semaphore(session_.device(), 0, 0), "handle_type is 0");
  EXPECT_ERROR(
      Session("model.onnx", {.device = "cpu"}).submit({Tensor(kFloat, {1})}, {}, semaphore_.at(1)),
      "wait->semaphore is on");
  EXPECT_ERROR(view(0, 1).read<int32_t>(), "another type");
}

// The app has an environment of its own, and registers the provider there.
class Importer : public testing::Test {
 protected:
  template <class T, class Function, class... Args>
  provider::OrtOwned<T> make(void (*release)(T*), Function function, Args... args) const {
    return {ort_.get<T*>(function, args...), release};
  }

  std::span<const OrtEpDevice* const> listed_devices() const {
    const OrtEpDevice* const* devices = nullptr;
    const auto count = ort_.get<size_t>(ort_->GetEpDevices, environment_.get(), &devices);
    return {devices, count};
  }

  const OrtEpDevice* register_provider() const {
    ort_.check(ort_->RegisterExecutionProviderLibrary(environment_.get(), "vulkite",
                                                      environment_variable("LIBVULKITE").c_str()));
    return *std::ranges::find(listed_devices(), std::string("VulkiteExecutionProvider"),
                              ort_->EpDevice_EpName);
  }

  void unregister_provider() const {
    ort_.check(ort_->UnregisterExecutionProviderLibrary(environment_.get(), "vulkite"));
  }

  provider::OrtOwned<OrtSession> open() const {
    const auto options = make(ort_->ReleaseSessionOptions, ort_->CreateSessionOptions);
    ort_.check(ort_->AddSessionConfigEntry(options.get(), "session.disable_cpu_ep_fallback", "1"));
    ort_.check(ort_->SessionOptionsAppendExecutionProvider_V2(options.get(), environment_.get(),
                                                              &device_, 1, nullptr, nullptr, 0));
    return make(ort_->ReleaseSession, ort_->CreateSession, environment_.get(), "model.onnx",
                options.get());
  }

  // It outlives the handle of its memory, which starts a little way into the allocation.
  provider::OrtOwned<OrtValue> view(size_t first, int64_t count) const {
    const size_t half_bytes = first * sizeof(float) / 2;
    const OrtExternalMemoryDescriptor memory{
        provider::kApiVersion, ORT_EXTERNAL_MEMORY_HANDLE_TYPE_VK_MEMORY_OPAQUE_FD,
        std::bit_cast<void*>(intptr_t{app_.memory_descriptor()}), SharingApp::kBytes, half_bytes};
    const auto handle =
        make(interop_.ReleaseExternalMemoryHandle, interop_.ImportMemory, importer_.get(), &memory);
    const OrtExternalTensorDescriptor tensor{
        provider::kApiVersion, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &count, 1, half_bytes};
    return make(ort_->ReleaseValue, interop_.CreateTensorFromMemory, importer_.get(), handle.get(),
                &tensor);
  }

  SharingApp app_;
  provider::Runtime ort_{*SharedLibrary(environment_variable("VULKITE_ONNXRUNTIME"))
                              .function<decltype(&OrtGetApiBase)>("OrtGetApiBase")()
                              ->GetApi(provider::kApiVersion)};
  const OrtInteropApi& interop_ = *ort_->GetInteropApi();
  provider::OrtOwned<OrtEnv> environment_ =
      make(ort_->ReleaseEnv, ort_->CreateEnv, ORT_LOGGING_LEVEL_WARNING, "app");
  const OrtEpDevice* device_ = register_provider();
  provider::OrtOwned<OrtExternalResourceImporter> importer_ =
      make(interop_.ReleaseExternalResourceImporter,
           interop_.CreateExternalResourceImporterForDevice, device_);
};

TEST_F(Importer, ARunLiesBetweenTheWaitAndTheSignal) {
  constexpr auto kType = ORT_EXTERNAL_SEMAPHORE_VK_TIMELINE_SEMAPHORE_OPAQUE_FD;
  EXPECT_TRUE(ort_.get<bool>(interop_.CanImportSemaphore, importer_.get(), kType));
  EXPECT_FALSE(ort_.get<bool>(interop_.CanImportMemory, importer_.get(),
                              ORT_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE));
  const OrtExternalSemaphoreDescriptor described{
      provider::kApiVersion, kType, std::bit_cast<void*>(intptr_t{app_.semaphore_descriptor()})};
  const auto semaphore = make(interop_.ReleaseExternalSemaphoreHandle, interop_.ImportSemaphore,
                              importer_.get(), &described);
  const auto stream =
      make(ort_->ReleaseSyncStream, ort_->CreateSyncStreamForEpDevice, device_, nullptr);
  const auto session = open();
  const auto input = view(kAligned.input, kAligned.count);
  const auto output = view(kAligned.output, kAligned.count);

  ort_.check(interop_.WaitSemaphore(importer_.get(), semaphore.get(), stream.get(), 1));
  auto running = std::async(std::launch::async, [&] {
    const char* x = "x";
    const char* y = "y";
    const OrtValue* feed = input.get();
    OrtValue* fetch = output.get();
    ort_.check(ort_->Run(session.get(), nullptr, &x, &feed, 1, &y, 1, &fetch));
    ort_.check(interop_.SignalSemaphore(importer_.get(), semaphore.get(), stream.get(), 2));
  });
  EXPECT_EQ(running.wait_for(10 * kAWhile), std::future_status::timeout);
  app_.write(counting());
  app_.signal(1);
  running.get();
  ASSERT_TRUE(app_.wait(2, kLongMilliseconds));
  EXPECT_EQ(app_.read(), kAligned.expected());
}

TEST_F(Importer, TheHostApiLeavesTheAppsRegistrationAsItIs) {
  const OrtMemoryInfo* memory = ort_->EpDevice_MemoryInfo(device_, OrtDeviceMemoryType_DEFAULT);
  auto* allocator =
      ort_.get<OrtAllocator*>(ort_->CreateSharedAllocator, environment_.get(), device_,
                              OrtDeviceMemoryType_DEFAULT, OrtDeviceAllocator, nullptr);
  const size_t listed = listed_devices().size();
  {
    const Session session("model.onnx", {.strict = true});
    EXPECT_EQ(session.run({Tensor::from<float>({4}, {1}, session.device())})[0].read<float>()[0],
              -4);
    EXPECT_EQ(listed_devices().size(), listed);
  }
  EXPECT_EQ(ort_.get<OrtAllocator*>(ort_->GetSharedAllocator, environment_.get(), memory),
            allocator);
}

TEST_F(Importer, AnAppThatRegistersAfterTheHostApiSeesEachDeviceOnce) {
  const size_t listed = listed_devices().size();
  importer_.reset();
  unregister_provider();
  const Session session("model.onnx", {.strict = true});
  const Tensor x = Tensor::from<float>({4}, {1}, session.device());
  device_ = register_provider();
  EXPECT_EQ(listed_devices().size(), listed);
  open();
  unregister_provider();
  EXPECT_EQ(session.run({x})[0].read<float>()[0], -4);
}

}  // namespace
}  // namespace vulkite
