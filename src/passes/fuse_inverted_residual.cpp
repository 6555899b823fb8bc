#include "kernels/inverted_residual.h"
#include "ops/conv.h"
#include "passes/passes.h"

namespace vulkite {
namespace {

// The kernel runs the hidden stages on padding too, and then multiplies that by zero.
bool stays_finite(const Chain& chain) {
  return std::ranges::none_of(chain, [](const Step& step) {
    const bool by_variable = step.operand != Step::Operand::kImmediate || step.a == 0;
    return step.op == Step::Op::kExp || step.op == Step::Op::kDivideInto ||
           (step.op == Step::Op::kDivide && by_variable);
  });
}

bool is_pointwise(const ConvStage& stage) {
  return stage.shape.groups == 1 && stage.shape.kernel.area() == 1 &&
         stage.shape.stride.area() == 1 && stage.sliding.before == Size2{0, 0} &&
         stage.sliding.after == Size2{0, 0};
}

}  // namespace

// Conv -> depthwise Conv, and then -> 1x1 Conv, become the stages of one node. Whether they also
// run as one dispatch is decided when the sizes are known.
bool fuse_inverted_residual(Graph& graph, Node& node) {
  Conv* next = node.as<Conv>();
  if (next == nullptr || next->stages.size() != 1) return false;
  const Value& link = *node.inputs[0];
  Conv* block = private_producer<Conv>(link, node);
  if (block == nullptr || link.readers.size() > 1 || link.producer->inputs.size() > 1 ||
      !stays_finite(block->stages.back().epilogue)) {
    return false;
  }
  ConvStage& stage = next->stages[0];
  const bool filters = block->stages.size() == 1 && block->stages[0].shape.groups == 1 &&
                       can_filter_in_block(stage.shape) && node.inputs.size() == 1;
  const bool projects = block->stages.size() == 2 && is_pointwise(stage);
  if (!filters && !projects) return false;

  Node& producer = *link.producer;
  block->stages.push_back(std::move(stage));
  std::vector<Value*> inputs = node.inputs;
  inputs[0] = producer.inputs[0];
  graph.absorb(node, producer, std::move(producer.operation), std::move(inputs));
  return true;
}

}  // namespace vulkite
