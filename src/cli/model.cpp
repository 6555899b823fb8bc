#include "cli/model.h"

#include "cli/assignment.h"

namespace vulkite::cli {

Session open_model(const ModelOptions& options) {
  SessionOptions settings = options.session;
  for (const std::string& option : options.provider_options) {
    settings.provider_options.push_back(split_assignment("--provider-option", option));
  }
  return Session(options.path, settings);
}

}  // namespace vulkite::cli
