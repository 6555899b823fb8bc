#pragma once
// From the command line to an array for each of a model's inputs.

#include <cstdint>
#include <string>
#include <vector>

#include "cli/array.h"
#include "cli/model.h"

namespace vulkite::cli {

struct InputOptions {
  std::vector<std::string> files;  // each NAME=FILE, or FILE for a model with one input
  std::vector<std::string> sizes;  // each NAME=SIZE
  ImageOptions image;
};

enum class MissingInput : std::uint8_t { kRefuse, kMakeRandom };

std::vector<Array> make_inputs(const Session& model, const InputOptions& options,
                               MissingInput missing);

}  // namespace vulkite::cli
