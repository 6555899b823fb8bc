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
  if (value.has_rank && !std::ranges::equal(value.fact.shape, sizes, std::not_fn(&Dim::differs))) {
    fail(ErrorCode::kInvalidArgument, "'{}' has the shape {}, and the model says {}", value.name,
         describe({sizes.begin(), sizes.end()}), describe(value.fact.shape));
  }
}

// Walks the graph once at known shapes. Allocating is most of its time, so it describes a value
// only when a node reads it, and forgets it after the last that does.
class Lowerer {
 public:
  Lowerer(const Graph& graph, std::span<const std::unique_ptr<Buffer>> buffers,
          const Abilities& abilities, uint32_t variant_rank, const Model::Reader& reader,
          std::shared_ptr<Choices> choices)
      : buffers_(buffers),
        program_(
            abilities, variant_rank,
            [this, &reader](const Tensor& tensor) {
              return reader(program_, tensor, live_storages());
            },
            std::move(choices)),
        slots_(graph.values().size()) {
    program_.dispatches.reserve(graph.nodes().size() / 2);
  }

  void set(const Value& value, const Sizes& shape, const Storage& storage) {
    open(value).tensor = program_.add_tensor(value.type, value.layout, shape, storage);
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
    for (const Value* input : node.inputs) {
      if (--slots_[input->id]->reads_left == 0) slots_[input->id].reset();
    }
  }

  Model::Lowered finish(std::span<Value* const> values) {
    std::vector<Model::Output> outputs;
    for (const Value* value : values) outputs.push_back(deliver(*value, outputs.size()));
    program_.drop_unused_dispatches();
    program_.require_tensors_to_fit();
    return {.program = std::move(program_), .outputs = std::move(outputs)};
  }

 private:
  // A value, as routines read it and as primitives do. It has one form at least.
  struct Slot {
    std::optional<Array> array;
    std::optional<Tensor> tensor;
    size_t reads_left = 0;
  };

  Slot& open(const Value& value) {
    slots_[value.id] = std::make_unique<Slot>();
    slots_[value.id]->reads_left = value.readers.size() + (value.is_output ? 1 : 0);
    return *slots_[value.id];
  }

  // Only a constant can be read before it is set.
  Slot& find(const Value& value) {
    if (slots_[value.id]) return *slots_[value.id];
    if (value.elements) {
      open(value).array = describe_array(program_, value);
    } else {
      set(value, numbers(value.fact.shape),
          {.kind = Storage::Kind::kWeights, .weights = buffers_[value.id].get()});
    }
    return *slots_[value.id];
  }

  Array array_of(const Value& value) {
    const Slot& slot = find(value);
    return slot.tensor && !slot.array ? Array(program_, *slot.tensor)
                                      : slot.array.value_or(Array());
  }

  const Tensor& tensor_of(const Value& value) {
    Slot& slot = find(value);
    if (!slot.tensor) slot.tensor = to_tensor(array_of(value));
    return *slot.tensor;
  }

  std::vector<size_t> live_storages() const {
    std::vector<size_t> live;
    for (const auto& slot : slots_) {
      if (!slot || slot->reads_left == 0) continue;
      if (slot->array && !slot->array->host) live.push_back(slot->array->region.storage);
      if (slot->tensor) live.push_back(slot->tensor->region.storage);
    }
    return live;
  }

  Model::Output deliver(const Value& value, size_t index) {
    const Array array = array_of(value);
    if (array.count() <= (array.host ? kMaxHostElements : 0)) {
      return {.shape = array.shape, .bytes = pack_elements(array.type, read(array))};
    }
    if (!array.host && program_.storages[array.region.storage].is_updated) return {array.shape};
    write_to_output(array, index);
    name_new_dispatches("copy of " + value.name);
    return {.shape = array.shape};
  }

  void lower_routine(const Node& node, const Routine& routine) {
    Arrays inputs;
    inputs.reserve(routine.onnx.inputs.size());
    for (const Value* input : node.inputs) inputs.push_back(array_of(*input));
    Arrays results = routine.run(program_, std::move(inputs));
    for (size_t index = 0; index < results.size(); ++index) {
      open(*routine.outputs[index]).array = std::move(results[index]);
    }
  }

  void lower_primitive(const Node& node) {
    Lowering lowering{.program = program_, .node = node};
    lowering.inputs.reserve(node.inputs.size());
    facts_.resize(std::max(facts_.size(), node.inputs.size()));
    for (const Value* input : node.inputs) {
      const Tensor& tensor = tensor_of(*input);
      check_shape(*input, tensor.shape);
      facts_[lowering.inputs.size()].shape.assign(tensor.shape.begin(), tensor.shape.end());
      lowering.inputs.push_back(tensor);
    }
    const Value& output = *node.output;
    lowering.output_shape =
        numbers(node.operation->infer(std::span(facts_).first(node.inputs.size())).shape);
    if (element_count(lowering.output_shape) == 0) {
      set(output, lowering.output_shape, {});
      return;
    }
    if (Buffer* weights = buffers_[output.id].get()) {
      lowering.weights = program_.add_storage({.kind = Storage::Kind::kWeights,
                                               .size_bytes = weights->size_bytes(),
                                               .weights = weights});
    }
    open(output).tensor = primitive(node).lower(lowering);
  }

  void name_new_dispatches(const std::string& name) {
    for (; named_ < program_.dispatches.size(); ++named_) program_.dispatches[named_].nodes = name;
  }

  std::span<const std::unique_ptr<Buffer>> buffers_;
  Program program_;
  std::vector<std::unique_ptr<Slot>> slots_;  // by value id
  std::vector<Fact> facts_;                   // only to keep their memory from node to node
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
  Lowerer lowerer(graph_, buffers_, abilities_, variant_rank, reader, choices_);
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
