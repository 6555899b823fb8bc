#include "cli/model.h"

#include "cli/assignment.h"

namespace vulkite::cli {

SessionOptions session_options(const ModelOptions& options) {
  SessionOptions settings = options.session;
  for (const std::string& option : options.provider_options) {
    settings.provider_options.push_back(split_assignment("--provider-option", option));
  }
  return settings;
}

Session open_model(const ModelOptions& options) {
  return Session(options.path, session_options(options));
}

}  // namespace vulkite::cli
