#pragma once

#include <memory>
#include <mutex>

#include "host/devices.h"
#include "host/onnxruntime_library.h"

namespace vulkite::host {

// ONNX Runtime's environment, which the app may share, with this library in it as a provider.
// Thread-safe.
class Runtime {
 public:
  // One serves all holders in the process.
  static std::shared_ptr<Runtime> shared();

  Runtime();

  OrtEnv* environment() const { return environment_.get(); }

  // Registers the provider unless the app has, so that work on the CPU never starts Vulkan. It is
  // never unregistered: that would take the allocators of the app's own tensors with it.
  const OrtEpDevice* provider_device(const ListedDevice& gpu);
  const OrtMemoryInfo* memory_info(const ListedDevice& gpu);
  // The same, under the name that GenAI is given. It finds the provider in this environment.
  void register_for_genai();

 private:
  const OrtEpDevice* find_listed(const ListedDevice& gpu) const;

  OrtOwned<OrtEnv, &OrtApi::ReleaseEnv> environment_;
  std::mutex mutex_;
};

}  // namespace vulkite::host
