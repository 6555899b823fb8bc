#pragma once
// The ways in which inverted_residual.comp can tile a block, and the work of each.

#include "kernels/inverted_residual.h"
#include "kernels/product.h"

namespace vulkite {

// The fields are the shader's constants.
struct BlockVariant {
  Size2 tile;
  Size2 strip;
  int64_t chunk = 16;
  int64_t teams = 1;
  int64_t expand_ways_n = 1;
  bool projects = false;
  bool prefetch = false;
  ProductTile projection;
  int64_t scratch_quads = 0;

  double count_workgroups(const BlockJob& job, const WindowExtent& extent) const;
  std::string describe(const Fragment& fragment) const;
};

// Empty if no tile fits the device. `projects` needs a job with a projection.
std::vector<Candidate<BlockVariant>> block_candidates(const Abilities& abilities,
                                                      const BlockJob& job, bool projects);

}  // namespace vulkite
