#pragma once

#include <charconv>
#include <memory>
#include <string_view>

namespace vulkite::provider {

// The oldest ONNX Runtime that we serve, and so the version of its interface that we ask for. It
// is that of the last build with DirectML.
inline constexpr int kOldestVersion = 24;
// The version of the interface that we implement. Of 1.25 we use only the profiler, which an older
// ONNX Runtime never asks for.
inline constexpr int kApiVersion = 25;

// The 25 of "1.25.0", or 0 if the text is no version 1.x. Callers go by OrtApiBase's text, because
// its GetApi() prints when it is asked for a version that it lacks.
inline int minor_version(std::string_view version) {
  if (!version.starts_with("1.")) return 0;
  version.remove_prefix(2);
  int minor = 0;
  std::from_chars(std::to_address(version.begin()), std::to_address(version.end()), minor);
  return minor;
}

}  // namespace vulkite::provider
