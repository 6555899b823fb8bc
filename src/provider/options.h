#pragma once

#include "plan/executable.h"
#include "provider/runtime.h"

namespace vulkite::provider {

struct ProviderOptions {
  EngineOptions engine;
  std::string device_id;  // empty: the best of those that the session was given
};

// Throws kInvalidArgument, naming the provider option that is unknown or has a bad value.
ProviderOptions read_options(const Runtime& ort, const OrtSessionOptions* session_options,
                             std::string_view provider_name);

}  // namespace vulkite::provider
