#pragma once

#include <optional>
#include <string>

#include "graph/onnx.h"

namespace vulkite {

class Graph;

// Why the engine declines a node, or nothing if it runs every form that the node may take.
std::optional<std::string> find_refusal(const OnnxNode& node);

// The same, for the types and ranks of its inputs and outputs alone.
std::optional<std::string> find_refusal_of_values(const OnnxNode& node, bool takes_nibbles = false);

// Translates accepted nodes to the engine's primitives and routines. Constants are borrowed.
Graph import_graph(const OnnxGraph& onnx);

}  // namespace vulkite
