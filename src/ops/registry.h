#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "graph/onnx.h"

namespace vulkite {

class Graph;

// For each of `nodes`, which are in topological order: why the engine declines it, or nothing if
// it runs every form that the node may take. Any subset of the accepted nodes can be a partition.
std::vector<std::optional<std::string>> find_refusals(std::span<const OnnxNode> nodes);

// Translates accepted nodes to the engine's primitives. Constants are borrowed.
Graph import_graph(const OnnxGraph& onnx);

}  // namespace vulkite
