#include "ops/importer.h"

#include <algorithm>

#include "ops/op_def.h"

namespace vulkite {
namespace {

Importer::ShapedConstant require_constant(const OnnxValue& value) {
  if (!value.constant || !value.shape) decline("'{}' is not a constant", value.name);
  return {{value.type, *value.constant}, *value.shape};
}

Shape to_shape(std::span<const int64_t> sizes) {
  Shape shape;
  for (const int64_t size : sizes) shape.push_back(size < 0 ? Dim::unknown() : size);
  return shape;
}

void set_constant(Value& value, std::span<const std::byte> bytes) {
  value.constant = {.type = value.type, .bytes = bytes};
  if (std::cmp_greater(value.constant->size(), kMaxHostElements)) return;
  value.elements = std::make_shared<Elements>(unpack_elements(value.type, bytes));
  value.follows_from_shapes = true;
}

bool rounds_its_input(const OnnxNode& node) {
  const std::string& op = node.op_type;
  return op == "Floor" || op == "Ceil" || op == "Round" ||
         (op.starts_with("Cast") && !is_float(node.outputs[0].type));
}

// Runs a routine for nothing but its outputs' sizes, where those of its inputs are all known. The
// arrays outlive their program, and are good only for their shapes and host elements.
std::optional<Arrays> rehearse(const Routine& routine, std::span<Value* const> inputs) {
  Program scratch({.compute_units = 1,
                   .max_workgroup_threads = 256,
                   .max_shared_bytes = 16384,
                   .max_buffer_range_bytes = UINT64_MAX},
                  0);
  try {
    Arrays arrays;
    for (const Value* input : inputs) {
      if (!input->has_rank || !std::ranges::all_of(input->fact.shape, &Dim::is_number)) return {};
      arrays.emplace_back(describe_array(scratch, *input)).region = scratch.add_storage({});
    }
    return routine.run(scratch, std::move(arrays));
  } catch (const Error&) {
    return {};  // either the sizes depend on data, or a run will report this
  }
}

}  // namespace

Importer::Importer(Graph& graph, const OnnxGraph& partition) : graph_(graph) {
  for (const OnnxNode& node : partition.nodes) {
    if (rounds_its_input(node)) rounded_.insert(node.inputs[0].name);
  }
  for (const OnnxValue& onnx : partition.inputs) {
    Value& value =
        graph_.add_input(onnx.name, onnx.type, {.shape = to_shape(onnx.shape.value_or(Sizes{}))});
    value.has_rank = onnx.shape.has_value();
    values_[onnx.name] = &value;
  }
}

void Importer::import(const OnnxNode& node, const OpDef& op) {
  node_ = &node;
  std::vector<Value*> inputs;
  for (const OnnxValue& input : node.inputs) {
    if (input.exists()) inputs.push_back(&value_for(input));
  }
  if (op.takes_seed) inputs.push_back(&graph_.add_input("seed", ElementType::kUint64, {}));
  // Only routines compute on the host.
  const bool for_host = std::ranges::all_of(inputs, &Value::follows_from_shapes);
  if (for_host || !import_primitives(op)) {
    add_routine(op.routine, inputs, for_host || op.name == "Shape" || op.name == "Size");
  }
}

bool Importer::import_primitives(const OpDef& op) {
  if (op.import == nullptr ||
      std::ranges::any_of(std::span(node_->outputs).subspan(1), &OnnxValue::exists)) {
    return false;
  }
  const size_t node_count = graph_.nodes().size();
  try {
    values_[node_->outputs[0].name] = &op.import(*this);
    return true;
  } catch (const Error&) {
    while (graph_.nodes().size() > node_count) graph_.remove(graph_.nodes().back());
    return false;
  }
}

void Importer::add_routine(Routine::Body body, const std::vector<Value*>& inputs,
                           bool follows_from_shapes) {
  auto owned = std::make_unique<Routine>(body, *node_);
  Routine& routine = *owned;
  const std::optional<Arrays> known = rehearse(routine, inputs);
  // The model's word for a rank is checked when a primitive reads the value. Its sizes are not
  // used.
  const auto fact_of = [&](size_t index) -> Fact {
    if (known) return {.shape = to_shape((*known)[index].shape)};
    return {.shape = Shape(node_->outputs[index].shape.value_or(Sizes{}).size(), Dim::unknown())};
  };
  routine.first_output = fact_of(0);
  Value& first = graph_.add_node(name(), std::move(owned), inputs, node_->outputs[0].type);
  for (size_t index = 0; index < node_->outputs.size(); ++index) {
    const OnnxValue& onnx = node_->outputs[index];
    Value& value = index == 0 ? first : graph_.add_value(onnx.name, onnx.type, fact_of(index));
    value.has_rank = known || onnx.shape;
    value.follows_from_shapes = follows_from_shapes;
    if (known && (*known)[index].host && (*known)[index].count() <= kMaxHostElements) {
      value.elements = std::make_shared<Elements>(read((*known)[index]));
    }
    routine.outputs.push_back(&value);
    if (onnx.exists()) values_[onnx.name] = &value;
  }
}

const OnnxValue& Importer::input(size_t index) const {
  if (!node_->has_input(index)) decline("its input {} is missing", index);
  return node_->inputs[index];
}

Value& Importer::value_for(const OnnxValue& onnx) {
  if (const auto known = values_.find(onnx.name); known != values_.end()) return *known->second;
  const ShapedConstant constant = require_constant(onnx);
  Value& value = graph_.add_value(onnx.name, onnx.type, {.shape = to_shape(constant.shape)});
  set_constant(value, constant.bytes);
  return *(values_[onnx.name] = &value);
}

Value& Importer::tensor(size_t index, std::optional<size_t> implied_rank) {
  Value& value = value_for(input(index));
  if (!is_float(value.type)) decline("'{}' is not a float", value.name);
  if (!value.has_rank) {
    if (!implied_rank) decline("the rank of '{}' is not known", value.name);
    graph_.set_rank(value, *implied_rank);
  }
  if (value.rank() > kMaxRank) decline("'{}' has more than {} axes", value.name, kMaxRank);
  return value;
}

Importer::ShapedConstant Importer::constant(size_t index) const {
  const OnnxValue& value = input(index);
  ShapedConstant constant = require_constant(value);
  if (!is_float(value.type) || constant.size() == 0) decline("'{}' has no floats", value.name);
  return constant;
}

float Importer::scalar(size_t index, float otherwise) const {
  if (!node_->has_input(index)) return otherwise;
  const ShapedConstant value = constant(index);
  if (value.size() != 1) decline("'{}' is not a scalar", input(index).name);
  return value.real(0);
}

std::optional<std::vector<int64_t>> Importer::list(const std::string& attribute,
                                                   size_t index) const {
  if (node_->has_input(index)) {
    const auto& elements = find(input(index).name).elements;
    if (!elements) decline("'{}' is not a constant", input(index).name);
    return *elements;
  }
  if (!node_->attributes.contains(attribute)) return {};
  return node_->attribute(attribute, std::vector<int64_t>{});
}

Value& Importer::add_constant(std::vector<float> values, Shape shape) {
  Value& value = graph_.add_value(node_->name, ElementType::kFloat32, {.shape = std::move(shape)});
  value.computed = std::move(values);
  set_constant(value, std::as_bytes(std::span(value.computed)));
  return value;
}

}  // namespace vulkite
