#pragma once
// From the command line to a session.

#include <string>
#include <vector>

#include "vulkite/vulkite.hpp"

namespace vulkite::cli {

struct ModelOptions {
  std::string path;
  SessionOptions session;
  std::vector<std::string> provider_options;  // each KEY=VALUE
};

SessionOptions session_options(const ModelOptions& options);
Session open_model(const ModelOptions& options);

inline bool is_on_cpu(const Session& model) { return model.device().kind() == VULKITE_DEVICE_CPU; }

}  // namespace vulkite::cli
