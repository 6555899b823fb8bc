#include "passes/passes.h"

#include "passes/projections.h"

namespace vulkite {

void rewrite_onnx(OnnxEditor& editor) {
  for (const auto rule : {dequantize_constants, move_skip_bias, recognize_attention, recognize_gelu,
                          recognize_layer_norm, recognize_linear, recognize_projection,
                          share_tied_table, fuse_projection_bias, fuse_projection_gate,
                          fuse_projection_residual, fuse_projection_norm, split_large_weights}) {
    editor.apply(rule);
  }
}

void optimize(Graph& graph) {
  // Each rewrite counts on those before it having run over the whole graph.
  for (const auto rewrite :
       {merge_transposes, fold_padding, fold_channel_affine, merge_chains, fuse_epilogue,
        fuse_linear_epilogue, fuse_inverted_residual, fuse_average}) {
    for (Node& node : graph.nodes()) {
      while (rewrite(graph, node)) {
      }
    }
  }
  assign_layouts(graph);
}

}  // namespace vulkite
