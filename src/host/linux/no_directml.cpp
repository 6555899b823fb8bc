#include "base/error.h"
#include "host/directml_route.h"

namespace vulkite::host {
namespace {

constexpr const char* kNeedsWindows = "DirectML and D3D12 need Windows";

[[noreturn]] void refuse_d3d12() { fail(ErrorCode::kUnsupported, "{}", kNeedsWindows); }

}  // namespace

DeviceList directml_devices() { return {.skipped = {kNeedsWindows}}; }
ListedDevice adopt_d3d12_device(void* /*device*/, void* /*queue*/) { refuse_d3d12(); }
std::optional<ListedDevice> find_adopted_device(std::string_view /*id*/) { return {}; }
D3d12Objects share_d3d12_objects(const ListedDevice& /*device*/) { refuse_d3d12(); }
void* d3d12_resource_of(const Tensor& /*tensor*/) { return nullptr; }
void set_d3d12_folder(const std::filesystem::path& /*folder*/) { refuse_d3d12(); }
bool examine_directml(nlohmann::ordered_json& /*report*/) { return false; }

}  // namespace vulkite::host
