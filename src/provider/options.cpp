#include "provider/options.h"

#include <fstream>
#include <string_view>

#include "base/error.h"
#include "base/paths.h"
#include "base/whole_number.h"

namespace vulkite::provider {
namespace {

[[noreturn]] void refuse(std::string_view key, std::string_view value, std::string_view expected) {
  fail(ErrorCode::kInvalidArgument, "provider option '{}' is '{}'; expected {}", key, value,
       expected);
}

void set_option(ProviderOptions& all, std::string_view key, std::string_view value) {
  EngineOptions& options = all.engine;
  if (key == "device_id") {
    all.device_id = value;
  } else if (key == "cooperative_matrix") {
    if (value != "0" && value != "1") refuse(key, value, "0 or 1");
    options.cooperative_matrix = value == "1";
  } else if (key == "variant_rank") {
    const auto rank = parse_whole_number(value);
    if (!rank || *rank > UINT32_MAX) refuse(key, value, "a whole number from 0");
    options.variant_rank = static_cast<uint32_t>(*rank);
  } else if (key == "profile_file") {
    if (value.empty()) return;
    options.profile_file = full_path(to_path(value));
    // Profiles are written as the session closes, which is too late to report a bad path.
    if (!std::ofstream(options.profile_file, std::ios::app)) {
      refuse(key, value, "a file that can be written");
    }
  } else {
    fail(ErrorCode::kInvalidArgument,
         "unknown provider option '{}'; there are cooperative_matrix, device_id, profile_file and "
         "variant_rank",
         key);
  }
}

}  // namespace

ProviderOptions read_options(const Runtime& ort, const OrtSessionOptions* session_options,
                             std::string_view provider_name) {
  const OrtOwned<OrtKeyValuePairs> entries(
      ort.get<OrtKeyValuePairs*>(ort->GetSessionOptionsConfigEntries, session_options),
      ort->ReleaseKeyValuePairs);
  const char* const* keys = nullptr;
  const char* const* values = nullptr;
  size_t count = 0;
  ort->GetKeyValuePairs(entries.get(), &keys, &values, &count);

  // ONNX Runtime files provider options in the session's configuration, under the lower-case name.
  std::string prefix = fmt::format("ep.{}.", provider_name);
  for (char& letter : prefix) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  ProviderOptions options;
  for (size_t index = 0; index < count; ++index) {
    const std::string_view key = keys[index];
    if (key.starts_with(prefix)) {
      set_option(options, key.substr(prefix.size()), values[index]);
    }
  }
  return options;
}

}  // namespace vulkite::provider
