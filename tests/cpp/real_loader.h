#pragma once

#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include "base/environment.h"

// For a library that stands in for the Vulkan loader. tests/stand_ins.py sets the variable.
inline PFN_vkGetInstanceProcAddr real_loader() {
  static void* const library =
      dlopen(vulkite::environment_variable("REAL_LOADER").c_str(), RTLD_NOW);
  return reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(library, "vkGetInstanceProcAddr"));
}
