#pragma once

#include "graph/graph.h"
#include "passes/onnx_editor.h"

namespace vulkite {

// Dequantises constants, replaces attention, layer norms and GELUs that are spelled out, fuses
// projections, and splits large weights.
void rewrite_onnx(OnnxEditor& editor);

// Folds, fuses, and then settles every value's layout.
void optimize(Graph& graph);

// A rewrite looks at a node and what produces its inputs. It matches and checks before it edits,
// leaves `node` in the graph with the same output, and returns whether it changed anything.
bool merge_transposes(Graph& graph, Node& node);
bool fold_padding(Graph& graph, Node& node);
bool fold_channel_affine(Graph& graph, Node& node);
bool merge_chains(Graph& graph, Node& node);
bool fuse_epilogue(Graph& graph, Node& node);
bool fuse_linear_epilogue(Graph& graph, Node& node);
bool fuse_inverted_residual(Graph& graph, Node& node);
bool fuse_average(Graph& graph, Node& node);

void assign_layouts(Graph& graph);

}  // namespace vulkite
