#pragma once
// Rewrites that gather a language model's layers into few Projection nodes, in the order that they
// must run. See ProjectionInput.

#include "ops/block_quantized.h"
#include "passes/onnx_editor.h"

namespace vulkite {

std::vector<OnnxNode> recognize_projection(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> share_tied_table(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> fuse_projection_bias(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> fuse_projection_gate(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> fuse_projection_residual(OnnxEditor& editor, const OnnxNode& root);
std::vector<OnnxNode> fuse_projection_norm(OnnxEditor& editor, const OnnxNode& root);

bool is_projection(const OnnxNode& node);

// The Projection that gives the value, if it has no gate and no residual.
const OnnxNode* plain_projection(const OnnxEditor& editor, const OnnxValue& value);

}  // namespace vulkite
