#include "plan/model.h"

#include <functional>

#include "base/error.h"
#include "kernels/elementwise.h"
#include "kernels/lane_order.h"
#include "ops/primitive.h"
#include "ops/registry.h"
#include "passes/passes.h"

namespace vulkite {
namespace {

// Walks the graph once at known shapes.
class Lowerer {
 public:
  Lowerer(const Graph& graph, std::span<const std::unique_ptr<Buffer>> buffers, Program& program)
      : buffers_(buffers),
        program_(program),
        facts_(graph.values().size()),
        tensors_(graph.values().size()) {
    for (const auto& value : graph.values()) {
      if (!value->constant) continue;
      set(*value, value->fact,
          {.kind = Storage::Kind::kWeights, .weights = buffers[value->id].get()});
    }
  }

  void set(const Value& value, Fact fact, const Storage& storage) {
    if (is_float(value.type)) {
      tensors_[value.id] =
          program_.add_tensor(value.type, value.layout, numbers(fact.shape), storage);
    }
    facts_[value.id] = std::move(fact);
  }

  void lower(const Node& node) {
    std::vector<Fact> facts;
    Lowering lowering{.program = program_, .node = node};
    for (const Value* input : node.inputs) {
      facts.push_back(facts_[input->id]);
      lowering.inputs.push_back(tensors_[input->id]);
    }
    const Value& output = *node.output;
    Fact fact = node.operation->infer(facts);
    lowering.output_shape = numbers(fact.shape);
    if (!is_float(output.type) || element_count(lowering.output_shape) == 0) {
      set(output, std::move(fact), {});
      return;
    }
    if (Buffer* weights = buffers_[output.id].get()) {
      lowering.weights = program_.add_storage({.kind = Storage::Kind::kWeights,
                                               .size_bytes = weights->size_bytes(),
                                               .weights = weights});
    }
    tensors_[output.id] = primitive(node).lower(lowering);
    facts_[output.id] = std::move(fact);
    name_new_dispatches(node.name);
  }

  // Has the value's producer write straight to the output, if its memory is still free to choose.
  Fact deliver(const Value& value, size_t index) {
    const Tensor& tensor = tensors_[value.id];
    if (tensor.region.size_bytes == 0) return facts_[value.id];
    Storage& storage = program_.storages[tensor.region.storage];
    if (storage.kind == Storage::Kind::kArena) {
      storage.kind = Storage::Kind::kOutput;
      storage.index = index;
    } else {
      add_copy(program_, tensor,
               program_.add_tensor(tensor.type, tensor.layout, tensor.shape,
                                   {.kind = Storage::Kind::kOutput, .index = index}));
      name_new_dispatches("copy of " + value.name);
    }
    return facts_[value.id];
  }

 private:
  void name_new_dispatches(const std::string& name) {
    for (; named_ < program_.dispatches.size(); ++named_) program_.dispatches[named_].nodes = name;
  }

  std::span<const std::unique_ptr<Buffer>> buffers_;
  Program& program_;
  std::vector<Fact> facts_;
  std::vector<Tensor> tensors_;
  size_t named_ = 0;
};

// The rewrites were proved for the sizes that the graph's inputs declare.
void check_input(const Value& input, const Fact& given) {
  if (!std::ranges::equal(input.fact.shape, given.shape, std::not_fn(&Dim::differs))) {
    fail(ErrorCode::kInvalidArgument, "'{}' has the shape {}, and the model says {}", input.name,
         describe(given.shape), describe(input.fact.shape));
  }
}

}  // namespace

Model::Model(const std::shared_ptr<Device>& device, const Abilities& abilities,
             const OnnxGraph& onnx)
    : abilities_(with_lane_order(device, abilities)), graph_(import_graph(onnx)) {
  optimize(graph_);
  buffers_.resize(graph_.values().size());
  const auto upload = [&](const Value& value, std::span<const std::byte> bytes) {
    buffers_[value.id] = std::make_unique<Buffer>(device, bytes.size());
    buffers_[value.id]->upload(0, bytes);
  };
  for (const Node& node : graph_.nodes()) {
    const std::vector<std::byte> packed = primitive(node).pack(abilities_);
    if (!packed.empty()) upload(*node.output, packed);
  }
  for (const auto& value : graph_.values()) {
    if (!value->constant) continue;
    if (is_float(value->type) && (!value->readers.empty() || value->is_output)) {
      upload(*value, value->constant->bytes);
    }
    value->constant->bytes = {};
    value->computed = std::vector<float>();
  }
}

uint64_t Model::weights_bytes() const {
  uint64_t total = 0;
  for (const auto& buffer : buffers_) total += buffer ? buffer->size_bytes() : 0;
  return total;
}

Model::Lowered Model::lower(std::span<const Fact> inputs, uint32_t variant_rank) const {
  Lowered lowered{.program = Program(abilities_, variant_rank)};
  Lowerer lowerer(graph_, buffers_, lowered.program);
  for (size_t index = 0; index < inputs.size(); ++index) {
    const Value& input = *graph_.inputs()[index];
    check_input(input, inputs[index]);
    // An empty input may have no buffer, but a kernel's binding needs one.
    const bool empty = product(inputs[index].shape).equals(0);
    lowerer.set(input, inputs[index],
                {.kind = empty ? Storage::Kind::kArena : Storage::Kind::kInput, .index = index});
  }
  for (const Node& node : graph_.nodes()) {
    try {
      lowerer.lower(node);
    } catch (const Error& error) {
      fail(error.code(), "node '{}': {}", node.name, error.what());
    }
  }
  for (const Value* output : graph_.outputs()) {
    lowered.outputs.push_back(lowerer.deliver(*output, lowered.outputs.size()));
  }
  return lowered;
}

}  // namespace vulkite
