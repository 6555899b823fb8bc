#include "host/directml/system.h"

#include <array>
#include <mutex>
#include <nlohmann/json.hpp>

#include "base/environment.h"
#include "base/shared_library.h"
#include "host/directml/api.h"
#include "host/directml_route.h"

namespace vulkite::host {
namespace {

struct GivenFolder {
  static GivenFolder& shared() {
    static auto* const given = new GivenFolder;  // an app may call from its static destructors
    return *given;
  }

  std::mutex mutex;
  std::filesystem::path path;
};

}  // namespace

const directml::AdapterList& known_adapters() {
  static const auto* const list = new directml::AdapterList(directml::list_adapters());
  return *list;
}

void set_d3d12_folder(const std::filesystem::path& folder) {
  if (!is_full_path(folder)) {
    fail(ErrorCode::kInvalidArgument, "path is '{}'; expected a full path", to_text(folder));
  }
  const std::scoped_lock lock(GivenFolder::shared().mutex);
  GivenFolder::shared().path = folder;
}

directml::AgilitySearch find_agility_sdk() {
  GivenFolder& given = GivenFolder::shared();
  const std::scoped_lock lock(given.mutex);
  return directml::find_agility_sdk(
      given.path.empty() ? to_path(environment_variable("VULKITE_D3D12")) : given.path);
}

// The second folder is where Python's package of ONNX Runtime keeps it.
directml::Library load_directml() {
  directml_api();
  return directml::Library(
      std::array{own_library_path().parent_path(), onnxruntime_library().file.parent_path()});
}

bool examine_directml(nlohmann::ordered_json& report) {
  using Json = nlohmann::ordered_json;
  const auto sdk = find_agility_sdk().found;
  report["d3d12_adapters_from"] = known_adapters().source;
  report["agility_sdk"] =
      sdk ? Json{{"path", to_text(sdk->file)}, {"version", std::to_string(sdk->sdk_version)}}
          : Json();
  try {
    const directml::Library library = load_directml();
    report["directml"] = {{"path", to_text(library.file())}, {"version", library.version()}};
    return true;
  } catch (const Error& cause) {
    report["directml"] = {{"refused", Json::array({cause.what()})}};
    return false;
  }
}

}  // namespace vulkite::host
