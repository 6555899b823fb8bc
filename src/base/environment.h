#pragma once

#include <string>

namespace vulkite {

// In UTF-8. Empty when the variable is not set.
std::string environment_variable(const char* name);

}  // namespace vulkite
