#pragma once

#include "plan/model.h"

namespace vulkite {

// Splits off the dispatches that a tensor depends on, so that they can run before the rest of the
// program is known. The tensor, and whichever of the `live` storages they write, are the outputs of
// the part that is returned, each shaped as its count of bytes. In `program` they become further
// inputs, from `first_input` on, so nothing is computed twice but what a routine holds privately.
Model::Lowered split_off_probe(Program& program, const Tensor& tensor, std::span<const size_t> live,
                               size_t first_input);

}  // namespace vulkite
