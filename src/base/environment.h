#pragma once

#include <string>

namespace vulkite {

// In UTF-8. Empty when the variable is not set.
std::string environment_variable(const char* name);

// Devices that only imitate a GPU on the CPU are for tests.
inline bool allows_software_devices() {
  return environment_variable("VULKITE_ALLOW_SOFTWARE") == "1";
}

}  // namespace vulkite
