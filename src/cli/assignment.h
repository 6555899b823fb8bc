#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace vulkite::cli {

// Splits an option's NAME=VALUE at the first equals sign.
inline std::pair<std::string, std::string> split_assignment(std::string_view option,
                                                            const std::string& text) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) {
    fail(ErrorCode::kInvalidArgument, "{} is '{}'; expected NAME=VALUE", option, text);
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

}  // namespace vulkite::cli
