#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "directml/abilities.h"
#include "directml/fence.h"
#include "directml/library.h"

namespace vulkite::directml {

class Staging;

// Stands for the work that a queue had been given up to some moment. 0 is none.
using Ticket = uint64_t;

// A D3D12 device with DirectML on it, and one queue. Thread-safe.
class Device {
 public:
  // Makes a compute queue if `queue` is null.
  Device(std::string name, ComPtr<ID3D12Device> d3d12, ComPtr<ID3D12CommandQueue> queue,
         const Library& library);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  ID3D12Device* d3d12() const { return d3d12_.Get(); }
  IDMLDevice* directml() const { return directml_.Get(); }
  ID3D12CommandQueue* queue() const { return queue_.Get(); }
  const Abilities& abilities() const { return abilities_; }
  Staging& staging() const { return *staging_; }

  bool is_removed() const { return FAILED(removal_reason()); }
  // Throws kDeviceLost, with the reason.
  void require_present() const;
  // Like require(), but a removal comes first: it makes other calls fail in many ways.
  void check(HRESULT result, std::string_view context) const;
  // Throws unless an app's object was made by this device.
  void require_own(ID3D12DeviceChild* object, std::string_view name) const;

  // Stands for all that the queue has been given, by anyone.
  Ticket mark();
  // False if the deadline comes before the work is done. Throws if the device is removed.
  bool wait(Ticket ticket, Deadline deadline);
  // D3D12 does not keep a resource alive for the commands that use it.
  void release_after(Ticket ticket, ComPtr<ID3D12Resource> resource);

 private:
  HRESULT removal_reason() const;
  void release_unused();

  std::string name_;
  ComPtr<ID3D12Device> d3d12_;
  ComPtr<ID3D12CommandQueue> queue_;
  ComPtr<IDMLDevice> directml_;
  Abilities abilities_;
  Fence progress_;
  std::unique_ptr<Staging> staging_;
  std::mutex mutex_;
  Ticket last_ticket_ = 0;
  std::multimap<Ticket, ComPtr<ID3D12Resource>> in_use_;
};

}  // namespace vulkite::directml
