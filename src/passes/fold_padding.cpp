#include "ops/conv.h"
#include "ops/pad.h"
#include "passes/passes.h"

namespace vulkite {

// Conv(Pad(x, zeros)) -> Conv(x) with larger pads. TensorFlow's exports pad this way.
bool fold_padding(Graph& graph, Node& node) {
  auto* conv = node.as<Conv>();
  if (conv == nullptr) return false;
  const Pad* pad = private_producer<Pad>(*node.inputs[0], node);
  Sliding& sliding = conv->stages[0].sliding;
  if (pad == nullptr || pad->fill != 0 || sliding.padding != Sliding::Padding::kExplicit) {
    return false;
  }
  for (const auto& pads : {pad->before, pad->after}) {
    if (pads[0] != 0 || pads[1] != 0 || std::ranges::min(pads) < 0) return false;
  }

  const auto widen = [](Size2& padding, std::span<const int64_t> pads) {
    const Size2 more = to_size2(pads.subspan(2), 0);
    padding = {padding.y + more.y, padding.x + more.x};
  };
  widen(sliding.before, pad->before);
  widen(sliding.after, pad->after);
  Node& producer = *node.inputs[0]->producer;
  graph.absorb(node, producer, std::move(node.operation), producer.inputs);
  return true;
}

}  // namespace vulkite
