#pragma once

#include <string>

namespace vulkite::host {

struct Diagnosis {
  std::string json;  // docs/c-api.md has the keys
};

Diagnosis diagnose();

}  // namespace vulkite::host
