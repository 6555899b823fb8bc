#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "vulkan/adapter.h"

namespace vulkite {

class Device;

// The Vulkan loader and the devices that it finds. Thread-safe.
class Instance : public std::enable_shared_from_this<Instance> {
 public:
  // One instance serves all holders in the process; making one can take a third of a second.
  // Without Vulkan this still succeeds, and adapters() says why there are none.
  static std::shared_ptr<Instance> shared();

  Instance();
  ~Instance();

  const AdapterList& adapters() const { return adapters_; }

  // Opens one of adapters().usable, or shares the device that is already open and not lost.
  std::shared_ptr<Device> open(const Adapter& adapter);

  struct Handles;
  const Handles& handles() const { return *handles_; }

 private:
  std::unique_ptr<Handles> handles_;
  AdapterList adapters_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Device>> devices_;
};

}  // namespace vulkite
