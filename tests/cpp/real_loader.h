#pragma once

#include <vulkan/vulkan_core.h>

#include "base/environment.h"
#include "base/shared_library.h"

// For a library that stands in for the Vulkan loader. The test sets the variable.
inline PFN_vkGetInstanceProcAddr real_loader() {
  static const vulkite::SharedLibrary library(vulkite::environment_variable("REAL_LOADER"));
  return library.function<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr");
}
