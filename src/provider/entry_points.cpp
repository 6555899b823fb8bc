// The two functions that ONNX Runtime looks for in a provider library.

#include <fmt/format.h>

#include <array>

#include "base/platform.h"
#include "provider/factory.h"
#include "provider/runtime.h"
#include "provider/runtime_version.h"

namespace {

OrtStatus* refuse_old_runtime(const OrtApiBase& base) {
  std::array<char, 128> message{};
  fmt::format_to_n(message.data(), message.size() - 1,
                   "vulkite needs ONNX Runtime 1.{} or later, and this is {}",
                   vulkite::provider::kOldestVersion, base.GetVersionString());
  return base.GetApi(1)->CreateStatus(ORT_NOT_IMPLEMENTED, message.data());
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): ONNX Runtime sets these names
extern "C" {

VULKITE_EXPORT OrtStatus* CreateEpFactories(const char* registered_name, const OrtApiBase* base,
                                            const OrtLogger* logger, OrtEpFactory** factories,
                                            size_t capacity, size_t* count) {
  // 1.22 passes no logger, so no later parameter may be touched before this check.
  const int minor = vulkite::provider::minor_version(base->GetVersionString());
  if (minor < vulkite::provider::kOldestVersion) return refuse_old_runtime(*base);

  const vulkite::provider::Runtime ort(*base->GetApi(vulkite::provider::kOldestVersion));
  return ort.guard([&] {
    *count = 0;
    if (capacity > 0)
      factories[(*count)++] = new vulkite::provider::Factory(ort, minor, registered_name, logger);
  });
}

VULKITE_EXPORT OrtStatus* ReleaseEpFactory(OrtEpFactory* factory) {
  delete static_cast<vulkite::provider::Factory*>(factory);
  return nullptr;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
