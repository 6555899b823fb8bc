#pragma once

#include "graph/graph.h"
#include "graph/onnx.h"
#include "kernels/program.h"

namespace vulkite {

// A partition's rewritten graph with its weights on the device: all that its plans share.
class Model {
 public:
  Model(const std::shared_ptr<Device>& device, const Abilities& abilities, const OnnxGraph& onnx);

  const Graph& graph() const { return graph_; }
  uint64_t weights_bytes() const;

  struct Lowered {
    Program program;
    std::vector<Fact> outputs;  // the program does not write those that have elements
  };

  // Every size and element of `inputs` is a number. An error names the node that it is about.
  Lowered lower(std::span<const Fact> inputs, uint32_t variant_rank) const;

 private:
  Abilities abilities_;
  Graph graph_;
  // By value id: a constant's elements, or the packed weights of the node that produces it.
  std::vector<std::unique_ptr<Buffer>> buffers_;
};

}  // namespace vulkite
