#pragma once

#include "plan/executable.h"
#include "provider/runtime.h"

namespace vulkite::provider {

// Throws kInvalidArgument, naming the provider option that is unknown or has a bad value.
EngineOptions read_options(const Runtime& ort, const OrtSessionOptions* session_options);

}  // namespace vulkite::provider
