// Devices that an app brings.

#include <algorithm>
#include <mutex>

#include "host/directml/arguments.h"
#include "host/directml/route.h"
#include "host/directml/system.h"
#include "host/directml_route.h"

namespace vulkite::host {
namespace {

struct Adoptions {
  static Adoptions& shared() {
    static auto* const adoptions = new Adoptions;  // an app may call from its static destructors
    return *adoptions;
  }

  std::mutex mutex;
  size_t count = 0;
  std::map<std::string, std::weak_ptr<const Route>, std::less<>> by_id;
};

}  // namespace

ListedDevice adopt_d3d12_device(void* device, void* queue) {
  const auto d3d12 = interface_argument<ID3D12Device>(device, "d3d12_device", "ID3D12Device");
  directml::ComPtr<ID3D12CommandQueue> commands;
  if (queue != nullptr) {
    commands = interface_argument<ID3D12CommandQueue>(queue, "d3d12_queue", "ID3D12CommandQueue");
  }
  const uint64_t luid =
      directml::luid_number(directml::returned(d3d12.Get(), &ID3D12Device::GetAdapterLuid));
  const auto& known = known_adapters().usable;
  const auto found = std::ranges::find(known, luid, &directml::Adapter::luid);
  directml::Adapter adapter =
      found != known.end() ? *found : directml::Adapter{.name = "The app's device", .luid = luid};
  auto opened = std::make_shared<directml::Device>(adapter.name, d3d12, commands, load_directml());

  Adoptions& adoptions = Adoptions::shared();
  const std::scoped_lock lock(adoptions.mutex);
  adapter.id = fmt::format("app-{}", ++adoptions.count);
  ListedDevice listed = directml_device(std::move(adapter), std::move(opened));
  std::erase_if(adoptions.by_id, [](const auto& entry) { return entry.second.expired(); });
  adoptions.by_id.emplace(listed.id(), listed.route);
  return listed;
}

std::optional<ListedDevice> find_adopted_device(std::string_view id) {
  Adoptions& adoptions = Adoptions::shared();
  const std::scoped_lock lock(adoptions.mutex);
  const auto found = adoptions.by_id.find(id);
  if (found == adoptions.by_id.end()) return {};
  auto route = found->second.lock();
  return route ? std::optional(ListedDevice{std::move(route)}) : std::nullopt;
}

}  // namespace vulkite::host
