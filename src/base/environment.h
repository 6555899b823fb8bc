#pragma once

#include <cstdlib>
#include <string>

namespace vulkite {

// Empty when the variable is not set.
inline std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): we never set one
  return value != nullptr ? value : "";
}

}  // namespace vulkite
