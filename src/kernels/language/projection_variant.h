#pragma once
// The tilings of project_token.comp and project_prompt.comp, and the choice among them.

#include "kernels/language/projection.h"
#include "kernels/product.h"

namespace vulkite {

struct ProjectionSizes {
  int64_t tokens = 0;
  int64_t columns = 0;
  int64_t chunks = 0;
  int64_t chunk_weights = 0;
  int64_t bits = 0;
  bool gated = false;
  bool norms = false;

  int64_t tile_columns(int64_t tile_rows) const { return gated ? tile_rows / 2 : tile_rows; }
};

struct TokenTile {
  int64_t lanes = 0;
  int64_t groups = 0;
  int64_t rows = 0;
  int64_t turns_at_once = 0;

  int64_t parts() const { return lanes > 32 ? 8 : 4; }
};

struct PromptTile {
  int64_t ways_m = 0;
  int64_t ways_n = 0;
  int64_t frags_m = 0;
  int64_t frags_n = 0;

  int64_t tokens(const Fragment& fragment) const { return ways_m * frags_m * fragment.m; }
  int64_t rows(const Fragment& fragment) const { return ways_n * frags_n * fragment.n; }
  int64_t scratch_quads(const Fragment& fragment) const;
};

// How much of the depth a prompt's kernel takes at a time.
inline int64_t prompt_step(const Fragment& fragment) { return fragment.half ? 64 : 32; }

Candidate<TokenTile> choose_token_tile(const Program& program, const ProjectionSizes& sizes);
Candidate<PromptTile> choose_prompt_tile(const Program& program, const ProjectionSizes& sizes,
                                         const Fragment& fragment);

}  // namespace vulkite
