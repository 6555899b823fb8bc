#pragma once

#include <charconv>
#include <memory>
#include <string_view>

namespace vulkite::provider {

// The version of ONNX Runtime's interface that we ask for and implement. The headers are newer, and
// what they add is used only where minor_version() allows.
inline constexpr int kApiVersion = 24;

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
