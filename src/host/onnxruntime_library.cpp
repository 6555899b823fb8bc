#include "host/onnxruntime_library.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <array>
#include <climits>
#include <string>
#include <vector>

#include "base/environment.h"
#include "base/shared_library.h"
#include "provider/runtime_version.h"

namespace vulkite::host {
namespace {

// 1.24 fails on models whose nodes a plugin takes in more than one round.
constexpr int kOldestMinorVersion = 25;
static_assert(kOldestMinorVersion >= provider::kApiVersion);

std::vector<std::filesystem::path> candidate_files() {
  const std::filesystem::path given = environment_variable("VULKITE_ONNXRUNTIME");
  if (!given.empty()) return {given};
  const auto folder = own_library_path().parent_path();
  return {folder / "libonnxruntime.so.1", folder / "libonnxruntime.so"};
}

const OrtApi& load_file(const std::filesystem::path& path) {
  if (!path.is_absolute()) fail(ErrorCode::kNotFound, "it is not a full path");
  const OrtApiBase* base =
      SharedLibrary(path).function<decltype(&OrtGetApiBase)>("OrtGetApiBase")();
  const char* version = base->GetVersionString();
  const bool supported = provider::minor_version(version) >= kOldestMinorVersion;
  const OrtApi* api = supported ? base->GetApi(provider::kApiVersion) : nullptr;
  if (api == nullptr) {
    fail(ErrorCode::kNotFound, "it is version {}; expected 1.{} or later", version,
         kOldestMinorVersion);
  }
  return *api;
}

const OrtApi& load() {
  std::vector<std::string> refusals;
  for (const auto& path : candidate_files()) {
    try {
      return load_file(path);
    } catch (const Error& error) {
      // Most of the loader's reasons start with the path already.
      const std::string reason = error.what();
      refusals.push_back(reason.starts_with(path.string()) ? reason
                                                           : path.string() + ": " + reason);
    }
  }
  fail(ErrorCode::kNotFound,
       "cannot load ONNX Runtime; set VULKITE_ONNXRUNTIME to the full path of its library\n  tried "
       "{}",
       fmt::join(refusals, "\n  tried "));
}

ErrorCode translate(OrtErrorCode code, ErrorCode otherwise) {
  switch (code) {
    case ORT_INVALID_ARGUMENT:
    case ORT_INVALID_PROTOBUF:
    case ORT_INVALID_GRAPH:
    case ORT_NO_MODEL:
      return ErrorCode::kInvalidArgument;
    case ORT_NO_SUCHFILE:
    case ORT_NOT_FOUND:
      return ErrorCode::kNotFound;
    case ORT_NOT_IMPLEMENTED:
      return ErrorCode::kUnsupported;
    default:
      return otherwise;
  }
}

}  // namespace

std::filesystem::path own_library_path() {
  // dladdr's name may be relative to a working directory that has since changed; the origin was
  // made absolute when the library loaded.
  Dl_info info{};
  void* link_map = nullptr;
  std::array<char, PATH_MAX> origin{};
  if (dladdr1(&kOldestMinorVersion, &info, &link_map, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(link_map, RTLD_DI_ORIGIN, origin.data()) != 0) {
    fail(ErrorCode::kInternal, "cannot find the path of vulkite's own library");
  }
  return (origin.data() / std::filesystem::path(info.dli_fname).filename()).lexically_normal();
}

const OrtApi& ort() {
  static const OrtApi& api = load();  // after a throw, the next call tries again
  return api;
}

void check(OrtStatus* status, std::string_view context, ErrorCode likely_cause) {
  if (status == nullptr) return;
  const OrtOwned<OrtStatus, &OrtApi::ReleaseStatus> owned(status);
  const std::string_view message = ort().GetErrorMessage(status);
  fail(translate(ort().GetErrorCode(status), likely_cause), "{}: {}", context,
       message.substr(0, message.find_last_not_of('\n') + 1));
}

OrtAllocator* host_allocator() {
  OrtAllocator* allocator = nullptr;
  check(ort().GetAllocatorWithDefaultOptions(&allocator));
  return allocator;
}

}  // namespace vulkite::host
