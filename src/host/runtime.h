#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "host/devices.h"
#include "host/onnxruntime_library.h"

namespace vulkite::host {

// ONNX Runtime's environment, with this library registered in it as a provider. Thread-safe.
class Runtime {
 public:
  // One serves all holders in the process.
  static std::shared_ptr<Runtime> shared();

  Runtime();
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  OrtEnv* environment() const { return environment_.get(); }

  // The first call registers the provider, so that work on the CPU never starts Vulkan.
  const OrtEpDevice* provider_device(const ListedDevice& gpu);

  const OrtMemoryInfo* memory_info(const ListedDevice& gpu);
  OrtAllocator* allocator(const ListedDevice& device);

 private:
  void register_provider();

  OrtOwned<OrtEnv, &OrtApi::ReleaseEnv> environment_;
  std::mutex mutex_;
  bool registered_ = false;
  std::vector<const OrtEpDevice*> provider_devices_;
};

}  // namespace vulkite::host
