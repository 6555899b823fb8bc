#include "passes/passes.h"

namespace vulkite {

void optimize(Graph& graph) {
  // Each rewrite counts on those before it having run over the whole graph.
  for (const auto rewrite : {merge_transposes, fold_padding, fold_channel_affine, merge_chains,
                             fuse_epilogue, fuse_inverted_residual, fuse_average}) {
    for (Node& node : graph.nodes()) {
      while (rewrite(graph, node)) {
      }
    }
  }
  assign_layouts(graph);
}

}  // namespace vulkite
