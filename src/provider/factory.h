#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "provider/runtime.h"
#include "vulkan/adapter.h"

namespace vulkite::provider {

// The name under which the C API registers this copy of the library.
std::string host_registration_name();

// The provider as registered with one ONNX Runtime: its devices, and what makes sessions on them.
class Factory : public OrtEpFactory {
 public:
  // Lists the devices and opens none. `ort_minor_version` is the 25 of 1.25.0.
  Factory(const Runtime& ort, int ort_minor_version, std::string_view registered_name,
          const OrtLogger* logger);
  ~Factory();

  // Null unless a factory of this copy of the library has listed that device under the usual name.
  static const Adapter* adapter_of(const OrtHardwareDevice* hardware);

 private:
  struct ListedDevice {
    const Adapter* adapter;
    OrtOwned<OrtHardwareDevice> hardware;
    OrtOwned<OrtMemoryInfo> memory;
  };

  void list_devices(const OrtLogger* logger);
  void offer_imports();
  void list_device(const Adapter& adapter, int memory_id);
  OrtEpDevice* make_ep_device(const ListedDevice& device);
  const Adapter& best_of(std::span<const OrtHardwareDevice* const> chosen,
                         std::string_view id = {}) const;
  OrtEp* make_provider(std::span<const OrtHardwareDevice* const> chosen,
                       const OrtSessionOptions* session_options, const OrtLogger* logger) const;
  OrtAllocator* make_shared_allocator(const OrtMemoryInfo* info) const;

  Runtime ort_;
  int ort_minor_version_;
  bool is_hosts_;
  bool is_for_genai_;
  std::vector<ListedDevice> devices_;  // best first
  std::atomic<bool> has_importer_ = false;
};

}  // namespace vulkite::provider
