#include "ops/conv.h"
#include "ops/reduce.h"
#include "passes/passes.h"

namespace vulkite {

// GlobalAveragePool(Conv(x)) -> one Conv that writes only the means: the head of a classifier.
bool fuse_average(Graph& graph, Node& node) {
  const auto* reduce = node.as<Reduce>();
  if (reduce == nullptr || reduce->reduction != Reduction::kMean) return false;
  const Value& link = *node.inputs[0];
  Conv* conv = private_producer<Conv>(link, node);
  if (conv == nullptr || conv->stages.size() > 1 || conv->averaged_rank ||
      !reduce->is_over_image(link)) {
    return false;
  }
  conv->averaged_rank = node.output->rank();
  Node& producer = *link.producer;
  graph.absorb(node, producer, std::move(producer.operation), producer.inputs);
  return true;
}

}  // namespace vulkite
