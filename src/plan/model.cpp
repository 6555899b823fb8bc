#include "plan/model.h"

#include "base/error.h"
#include "kernels/lane_order.h"
#include "ops/primitive.h"
#include "ops/registry.h"
#include "ops/routine.h"
#include "passes/passes.h"

namespace vulkite {
namespace {

// The rewrites were proved for the ranks and sizes that the graph declares.
void check_shape(const Value& value, const Sizes& sizes) {
  const Shape given(sizes.begin(), sizes.end());
  if (value.has_rank && !may_be_equal(value.fact.shape, given)) {
    fail(ErrorCode::kInvalidArgument, "'{}' has the shape {}, and the model says {}", value.name,
         describe(given), describe(value.fact.shape));
  }
}

// Walks the graph once at known shapes.
class Lowerer {
 public:
  Lowerer(const Graph& graph, std::span<const std::unique_ptr<Buffer>> buffers,
          const Abilities& abilities, uint32_t variant_rank, const Model::Reader& reader)
      : buffers_(buffers),
        program_(abilities, variant_rank,
                 [this, &reader](const Tensor& tensor) {
                   return reader(program_, tensor, live_storages());
                 }),
        arrays_(graph.values().size()),
        tensors_(graph.values().size()) {
    for (const auto& value : graph.values()) {
      reads_left_.push_back(value->readers.size() + (value->is_output ? 1 : 0));
      if (!value->constant) continue;
      if (value->elements) {
        arrays_[value->id] = describe_array(program_, *value);
      } else if (Buffer* weights = buffers[value->id].get()) {
        set(*value, numbers(value->fact.shape),
            {.kind = Storage::Kind::kWeights, .weights = weights});
      }
    }
  }

  void set(const Value& value, const Sizes& shape, const Storage& storage) {
    set(value, program_.add_tensor(value.type, value.layout, shape, storage));
  }

  void lower(const Node& node) {
    const auto* routine = node.as<Routine>();
    const auto label = [&] {
      return fmt::format("{} '{}': ", routine != nullptr ? routine->onnx.op_type : "node",
                         node.name);
    };
    const size_t earlier_checks = program_.checks.size();
    try {
      routine != nullptr ? lower_routine(node, *routine) : lower_primitive(node);
    } catch (const Error& error) {
      throw Error(error.code(), label() + error.what());
    }
    for (Check& check : std::span(program_.checks).subspan(earlier_checks)) {
      check.message.insert(0, label());
    }
    name_new_dispatches(node.name);
    for (const Value* input : node.inputs) --reads_left_[input->id];
  }

  Model::Lowered finish(std::span<Value* const> values) {
    std::vector<Model::Output> outputs;
    for (const Value* value : values) outputs.push_back(deliver(*value, outputs.size()));
    return {.program = std::move(program_), .outputs = std::move(outputs)};
  }

 private:
  std::vector<size_t> live_storages() const {
    std::vector<size_t> live;
    for (size_t id = 0; id < arrays_.size(); ++id) {
      const Array& array = arrays_[id];
      if (reads_left_[id] > 0 && array.program != nullptr && !array.host)
        live.push_back(array.region.storage);
    }
    return live;
  }

  Model::Output deliver(const Value& value, size_t index) {
    const Array& array = arrays_[value.id];
    if (array.count() <= (array.host ? kMaxHostElements : 0)) {
      return {.shape = array.shape, .bytes = pack_elements(array.type, read(array))};
    }
    write_to_output(array, index);
    name_new_dispatches("copy of " + value.name);
    return {.shape = array.shape};
  }

  void set(const Value& value, const Tensor& tensor) {
    tensors_[value.id] = tensor;
    arrays_[value.id] = Array(program_, tensor);
  }

  void lower_routine(const Node& node, const Routine& routine) {
    Arrays inputs;
    for (const Value* input : node.inputs) inputs.push_back(arrays_[input->id]);
    Arrays results = routine.run(program_, inputs);
    for (size_t index = 0; index < results.size(); ++index) {
      arrays_[routine.outputs[index]->id] = std::move(results[index]);
    }
  }

  void lower_primitive(const Node& node) {
    std::vector<Fact> facts;
    Lowering lowering{.program = program_, .node = node};
    for (const Value* input : node.inputs) {
      std::optional<Tensor>& tensor = tensors_[input->id];
      if (!tensor) tensor = to_tensor(arrays_[input->id]);
      check_shape(*input, tensor->shape);
      facts.push_back({.shape = {tensor->shape.begin(), tensor->shape.end()}});
      lowering.inputs.push_back(*tensor);
    }
    const Value& output = *node.output;
    lowering.output_shape = numbers(node.operation->infer(facts).shape);
    if (element_count(lowering.output_shape) == 0) {
      set(output, lowering.output_shape, {});
      return;
    }
    if (Buffer* weights = buffers_[output.id].get()) {
      lowering.weights = program_.add_storage({.kind = Storage::Kind::kWeights,
                                               .size_bytes = weights->size_bytes(),
                                               .weights = weights});
    }
    set(output, primitive(node).lower(lowering));
  }

  void name_new_dispatches(const std::string& name) {
    for (; named_ < program_.dispatches.size(); ++named_) program_.dispatches[named_].nodes = name;
  }

  std::span<const std::unique_ptr<Buffer>> buffers_;
  Program program_;
  Arrays arrays_;                               // by value id, as routines read them
  std::vector<std::optional<Tensor>> tensors_;  // and as primitives do
  std::vector<size_t> reads_left_;
  size_t named_ = 0;
};

}  // namespace

Model::Model(const std::shared_ptr<Device>& device, const Abilities& abilities,
             const OnnxGraph& onnx)
    : abilities_(with_lane_order(device, abilities)) {
  OnnxEditor editor(onnx, abilities_.max_buffer_range_bytes);
  rewrite_onnx(editor);
  graph_ = import_graph(editor.graph());
  optimize(graph_);
  buffers_.resize(graph_.values().size());
  const auto upload = [&](const Value& value, std::span<const std::byte> bytes) {
    buffers_[value.id] = std::make_unique<Buffer>(device, bytes.size());
    buffers_[value.id]->upload(0, bytes);
  };
  for (const Node& node : graph_.nodes()) {
    if (node.as<Routine>() != nullptr) continue;
    const std::vector<std::byte> packed = primitive(node).pack(abilities_);
    if (!packed.empty()) upload(*node.output, packed);
  }
  for (const auto& value : graph_.values()) {
    if (!value->constant) continue;
    if (!value->elements && (!value->readers.empty() || value->is_output)) {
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

Model::Lowered Model::lower(std::span<const Sizes> input_shapes, uint32_t variant_rank,
                            const Reader& reader) const {
  Lowerer lowerer(graph_, buffers_, abilities_, variant_rank, reader);
  for (size_t index = 0; index < input_shapes.size(); ++index) {
    const Value& input = *graph_.inputs()[index];
    check_shape(input, input_shapes[index]);
    // An empty input may have no buffer, but a kernel's binding needs one.
    const bool empty = element_count(input_shapes[index]) == 0;
    lowerer.set(input, input_shapes[index],
                {.kind = empty ? Storage::Kind::kArena : Storage::Kind::kInput, .index = index});
  }
  for (const Node& node : graph_.nodes()) lowerer.lower(node);
  return lowerer.finish(graph_.outputs());
}

}  // namespace vulkite
