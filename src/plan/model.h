#pragma once

#include "graph/graph.h"
#include "graph/onnx.h"
#include "kernels/array/array.h"

namespace vulkite {

// A partition's rewritten graph with its weights on the device: all that its plans share.
class Model {
 public:
  Model(const std::shared_ptr<Device>& device, const Abilities& abilities, const OnnxGraph& onnx);

  const Graph& graph() const { return graph_; }
  uint64_t weights_bytes() const;

  struct Output {
    Sizes shape;
    std::vector<std::byte> bytes;  // if the host worked it out, and the program does not write it
  };

  struct Lowered {
    Program program;  // with no unused dispatch
    std::vector<Output> outputs;
  };

  // Gives the elements of a tensor that sets a shape. It is told the storages that later nodes
  // read.
  using Reader = std::function<Elements(Program&, const Tensor&, std::span<const size_t> live)>;

  // An error names the node that it is about.
  Lowered lower(std::span<const Sizes> input_shapes, uint32_t variant_rank,
                const Reader& reader) const;

 private:
  Abilities abilities_;
  Graph graph_;
  std::shared_ptr<Choices> choices_ = std::make_shared<Choices>();
  // By value id: a constant's elements, or the packed weights of the node that produces it.
  std::vector<std::unique_ptr<Buffer>> buffers_;
};

}  // namespace vulkite
