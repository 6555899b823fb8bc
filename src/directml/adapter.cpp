#include "directml/adapter.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/error.h"

namespace vulkite::directml {
namespace {

AdapterList ask_the_system() {
  try {
    return list_dxcore_adapters();
  } catch (const Error& no_dxcore) {
    try {
      AdapterList list = list_dxgi_adapters();
      list.skipped.push_back(fmt::format("only DXCore finds NPUs: {}", no_dxcore.what()));
      return list;
    } catch (const Error& no_dxgi) {
      return {.skipped = {fmt::format("neither DXCore nor DXGI lists adapters: {}; {}",
                                      no_dxcore.what(), no_dxgi.what())}};
    }
  }
}

}  // namespace

AdapterList list_adapters() {
  AdapterList list = ask_the_system();
  // The system's own order changes with the display settings.
  std::ranges::sort(list.usable, {}, [](const Adapter& adapter) {
    return std::tuple(adapter.kind, ~adapter.memory_bytes, adapter.luid);
  });
  std::map<std::string, int> seen;
  for (Adapter& adapter : list.usable) {
    const std::string model = fmt::format("{:04x}-{:04x}", adapter.vendor_id, adapter.device_id);
    adapter.id = fmt::format("{}-{}", model, seen[model]++);
  }
  return list;
}

uint64_t used_bytes(const Adapter& adapter) {
  if (const auto dxcore = query<IDXCoreAdapter>(adapter.handle.Get())) {
    const DXCoreAdapterMemoryBudgetNodeSegmentGroup group{0, DXCoreSegmentGroup::Local};
    DXCoreAdapterMemoryBudget budget{};
    dxcore->QueryState(DXCoreAdapterState::AdapterMemoryBudget, &group, &budget);
    return budget.currentUsage;
  }
  DXGI_QUERY_VIDEO_MEMORY_INFO memory{};
  if (const auto dxgi = query<IDXGIAdapter3>(adapter.handle.Get())) {
    dxgi->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &memory);
  }
  return memory.CurrentUsage;
}

}  // namespace vulkite::directml
