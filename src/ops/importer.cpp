#include "ops/importer.h"

#include <algorithm>

#include "kernels/tensor.h"

namespace vulkite {
namespace {

constexpr int64_t kMaxHostElements = 64;

void require_float(const OnnxValue& value) {
  if (!is_float(value.type)) {
    decline("'{}' is {}, not float32 or float16", value.name, element_name(value.type));
  }
}

Importer::ShapedConstant require_constant(const OnnxValue& value) {
  if (!value.constant || !value.shape) decline("'{}' is not a constant", value.name);
  return {{value.type, *value.constant}, *value.shape};
}

std::vector<int64_t> read_integers(const OnnxValue& value) {
  const auto constant = require_constant(value);
  if (value.type != ElementType::kInt64 && value.type != ElementType::kInt32) {
    decline("'{}' is {}, not an index type", value.name, element_name(value.type));
  }
  if (constant.size() > kMaxHostElements) decline("'{}' is too long for a shape", value.name);
  std::vector<int64_t> integers(constant.size());
  for (size_t index = 0; index < integers.size(); ++index) {
    integers[index] = constant.integer(index);
  }
  return integers;
}

Shape to_shape(std::span<const int64_t> sizes) {
  Shape shape;
  for (const int64_t size : sizes) shape.push_back(size < 0 ? Dim::unknown() : size);
  return shape;
}

Fact integer_fact(const OnnxValue& value, const Shape& shape) {
  if (value.constant) {
    const auto integers = read_integers(value);
    return {.shape = shape, .elements = std::vector<Dim>(integers.begin(), integers.end())};
  }
  const Dim count = product(shape);
  if (value.type != ElementType::kInt64 || !count.is_number() ||
      count.number() > kMaxHostElements) {
    decline("'{}' is not a short int64 list of a known length", value.name);
  }
  return {.shape = shape, .elements = std::vector(count.number(), Dim::unknown())};
}

}  // namespace

void Importer::declare_inputs(std::span<const OnnxValue> inputs) {
  for (const OnnxValue& onnx : inputs) {
    const bool described = onnx.shape && is_float(onnx.type);
    Value& value = graph_.add_input(onnx.name, onnx.type,
                                    {.shape = described ? to_shape(*onnx.shape) : Shape{}});
    (described ? values_ : unread_inputs_)[onnx.name] = &value;
  }
}

void Importer::finish(Value& output) {
  if (output.rank() > kMaxRank) decline("its output has more than {} axes", kMaxRank);
  for (const OnnxValue& extra : std::span(node_->outputs).subspan(1)) {
    if (extra.exists()) decline("its further output '{}' is not supported", extra.name);
  }
  values_[node_->outputs[0].name] = &output;
}

const OnnxValue& Importer::input(size_t index) const {
  if (!node_->has_input(index)) decline("its input {} is missing", index);
  return node_->inputs[index];
}

Value& Importer::value_for(const OnnxValue& onnx, std::optional<size_t> implied_rank) {
  if (const auto known = values_.find(onnx.name); known != values_.end()) return *known->second;
  if (!onnx.shape && !implied_rank) decline("the rank of '{}' is not known", onnx.name);
  const Shape shape =
      onnx.shape ? to_shape(*onnx.shape) : Shape(implied_rank.value_or(0), Dim::unknown());
  if (shape.size() > kMaxRank) decline("'{}' has more than {} axes", onnx.name, kMaxRank);

  Value* value = &graph_.add_value(
      onnx.name, onnx.type, is_float(onnx.type) ? Fact{.shape = shape} : integer_fact(onnx, shape));
  if (onnx.constant) value->constant = {.type = onnx.type, .bytes = *onnx.constant};
  if (const auto declared = unread_inputs_.find(onnx.name); declared != unread_inputs_.end()) {
    declared->second->fact = value->fact;
    value = declared->second;
  }
  return *(values_[onnx.name] = value);
}

Value& Importer::tensor(size_t index, std::optional<size_t> implied_rank) {
  require_float(input(index));
  return value_for(input(index), implied_rank);
}

Value& Importer::integers(size_t index) {
  if (is_float(input(index).type)) decline("it is supported only on shapes, not on float tensors");
  return any(index);
}

Value& Importer::any(size_t index) { return value_for(input(index), {}); }

Importer::ShapedConstant Importer::constant(size_t index) const {
  const OnnxValue& value = input(index);
  ShapedConstant constant = require_constant(value);
  require_float(value);
  if (constant.size() == 0) decline("'{}' is empty", value.name);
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
  if (node_->has_input(index)) return read_integers(input(index));
  if (!node_->attributes.contains(attribute)) return {};
  return node_->attribute(attribute, std::vector<int64_t>{});
}

Value& Importer::add_constant(std::vector<float> values, Shape shape) {
  Value& value = graph_.add_value(node_->name, ElementType::kFloat32, {.shape = std::move(shape)});
  value.computed = std::move(values);
  value.constant = {.type = value.type, .bytes = std::as_bytes(std::span(value.computed))};
  return value;
}

}  // namespace vulkite
