#pragma once

#include <functional>
#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>
#include <vector>

#include "host/faults.h"
#include "host/runner.h"
#include "host/semaphore.h"
#include "provider/placement.h"
#include "vulkite/vulkite.h"

namespace vulkite::host {

// A session on its way to being loaded.
struct Loading {
  std::shared_ptr<Runtime> runtime;
  OrtSessionOptions* settings;
  const std::map<std::string, std::string>& provider_options;
  std::vector<std::string>& skipped;
  std::function<OwnedSession()> create_session;  // with `settings` as they are by then
};

// One device, as Vulkan or as DirectML reaches it. The rest of the host knows neither. Thread-safe.
class Route : public std::enable_shared_from_this<Route> {
 public:
  explicit Route(DeviceFacts facts) : facts_(std::move(facts)) {}
  virtual ~Route() = default;

  const DeviceFacts& facts() const { return facts_; }

  // Throws the cause. The others open it when they need to.
  virtual void open() const = 0;
  virtual uint64_t held_bytes() const = 0;
  // Adds to the device's part of a diagnosis, which has tried to open it.
  virtual void examine(nlohmann::ordered_json& report, Faults& faults) const = 0;

  virtual std::shared_ptr<Tensor> allocate(TensorForm form) const = 0;
  virtual std::shared_ptr<Tensor> allocate_pinned(TensorForm form) const = 0;
  virtual std::shared_ptr<Tensor> import_tensor(const vulkite_external_memory& memory,
                                                TensorForm form) const = 0;
  virtual std::shared_ptr<Semaphore> import_semaphore(vulkite_handle_type type,
                                                      int64_t handle) const = 0;

  virtual std::shared_ptr<Runner> load(const Loading& loading, Placement& placement) const = 0;

 protected:
  ListedDevice listed() const { return {shared_from_this()}; }

 private:
  DeviceFacts facts_;
};

}  // namespace vulkite::host
