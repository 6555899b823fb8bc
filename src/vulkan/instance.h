#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/platform.h"
#include "vulkan/adapter.h"

namespace vulkite {

inline constexpr const char* kVulkanLoaderName = kIsWindows ? "vulkan-1.dll" : "libvulkan.so.1";

class Device;

// What the loader finds, usable or not, and what it objects to on the way.
struct LoaderSurvey {
  struct Found {
    std::string name;
    std::string driver;  // empty below Vulkan 1.2
    uint32_t api_version = 0;
  };
  std::vector<Found> devices;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
};

// The first call starts a second instance, so that the shared one needs no debugging extension.
const LoaderSurvey& survey_loader();

// The Vulkan loader and the devices that it finds. Thread-safe.
class Instance {
 public:
  // Without Vulkan this still succeeds, and adapters() says why there are none.
  //
  // It and its devices last as long as the process. Each takes tenths of a second to make, and
  // NVIDIA's drivers are reported to fail when reopened about ten times (slang-rhi issue 757) and
  // when called during exit (Halide issue 8497).
  static Instance& shared();

  ~Instance() = delete;

  const AdapterList& adapters() const { return adapters_; }

  // Opens one of adapters().usable, or shares the device that is already open and not lost.
  std::shared_ptr<Device> open(const Adapter& adapter);

  // Null unless open() has been called for it.
  std::shared_ptr<Device> find_open(const Adapter& adapter);

  struct Handles;
  const Handles& handles() const { return *handles_; }

 private:
  Instance();

  std::unique_ptr<Handles> handles_;
  AdapterList adapters_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Device>> devices_;
};

}  // namespace vulkite
