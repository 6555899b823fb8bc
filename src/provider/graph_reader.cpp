#include "provider/graph_reader.h"

#include <algorithm>
#include <array>

#include "ops/op_def.h"

namespace vulkite::provider {
namespace {

template <class List>
List read_attribute_list(const Runtime& ort, const OrtOpAttr* attribute, OrtOpAttrType type) {
  size_t size_bytes = 0;
  // Asked with no room, it gives the size together with an error.
  ort->ReleaseStatus(ort->ReadOpAttr(attribute, type, nullptr, 0, &size_bytes));
  List list(size_bytes / sizeof(typename List::value_type), 0);
  if (size_bytes > 0) ort.get<size_t>(ort->ReadOpAttr, attribute, type, list.data(), size_bytes);
  return list;
}

// Some writers leave a zero out of the file, which ONNX Runtime reads as zero but reports as
// absent.
template <class Number>
Number read_attribute_number(const Runtime& ort, const OrtOpAttr* attribute, OrtOpAttrType type) {
  Number number = 0;
  size_t size_bytes = 0;
  ort->ReleaseStatus(ort->ReadOpAttr(attribute, type, &number, sizeof(number), &size_bytes));
  return number;
}

std::vector<std::string> read_attribute_strings(const Runtime& ort, const OrtOpAttr* attribute) {
  // Each ends with a zero byte.
  const auto joined = read_attribute_list<std::string>(ort, attribute, ORT_OP_ATTR_STRINGS);
  std::vector<std::string> strings;
  for (size_t start = 0; start < joined.size(); start += strings.back().size() + 1) {
    strings.emplace_back(&joined[start]);
  }
  return strings;
}

OnnxTensor read_attribute_tensor(const Runtime& ort, const OrtOpAttr* attribute) {
  const OrtOwned<OrtValue> tensor(
      ort.get<OrtValue*>(ort->OpAttr_GetTensorAttributeAsOrtValue, attribute), ort->ReleaseValue);
  const OrtOwned<OrtTensorTypeAndShapeInfo> info(
      ort.get<OrtTensorTypeAndShapeInfo*>(ort->GetTensorTypeAndShape, tensor.get()),
      ort->ReleaseTensorTypeAndShapeInfo);
  const auto type = static_cast<ElementType>(
      ort.get<ONNXTensorElementDataType>(ort->GetTensorElementType, info.get()));
  if (element_bytes(type) == 0) return {};
  const auto bytes = host_bytes(ort, tensor.get());
  return {.type = type, .bytes = {bytes.begin(), bytes.end()}};
}

}  // namespace

bool GraphReader::is_top_level(const OrtGraph* graph) const {
  return ort_.get<const OrtNode*>(ort_->Graph_GetParentNode, graph) == nullptr;
}

bool GraphReader::is_body_of(const OrtGraph* graph, std::string_view op_type) const {
  const auto* parent = ort_.get<const OrtNode*>(ort_->Graph_GetParentNode, graph);
  return parent != nullptr && ort_.get<const char*>(ort_->Node_GetOperatorType, parent) == op_type;
}

NameSet GraphReader::required_inputs(const OrtGraph* graph) const {
  NameSet required;
  for (const auto* input : inputs(graph)) {
    if (ort_.get<bool>(ort_->ValueInfo_IsRequiredGraphInput, input)) {
      required.emplace(ort_.get<const char*>(ort_->GetValueInfoName, input));
    }
  }
  return required;
}

std::vector<const OrtNode*> GraphReader::nodes(const OrtGraph* graph) {
  doubt_ranks(graph);
  return list_nodes(graph);
}

std::vector<const OrtNode*> GraphReader::list_nodes(const OrtGraph* graph) const {
  return ort_.list<const OrtNode*>(ort_->Graph_GetNumNodes, ort_->Graph_GetNodes, graph);
}

bool GraphReader::is_assigned(const OrtNode* node) const {
  const auto* provider = ort_.get<const char*>(ort_->Node_GetEpName, node);
  return provider != nullptr && *provider != '\0';
}

std::vector<std::string_view> GraphReader::input_names(const OrtNode* node) const {
  return names(all_inputs(node));
}

GraphReader::Values GraphReader::all_inputs(const OrtNode* node) const {
  Values values = inputs(node);
  const Values implicit = ort_.list<const OrtValueInfo*>(ort_->Node_GetNumImplicitInputs,
                                                         ort_->Node_GetImplicitInputs, node);
  values.insert(values.end(), implicit.begin(), implicit.end());
  return values;
}

std::vector<std::string_view> GraphReader::output_names(const OrtNode* node) const {
  return names(outputs(node));
}

std::string_view GraphReader::first_output_name(const OrtNode* node) const {
  const std::vector<std::string_view> all = output_names(node);
  return all.empty() ? std::string_view() : all.front();
}

OnnxNode GraphReader::read_heading(const OrtNode* node) const {
  OnnxNode result{
      .name = ort_.get<const char*>(ort_->Node_GetName, node),
      .domain = ort_.get<const char*>(ort_->Node_GetDomain, node),
      .op_type = ort_.get<const char*>(ort_->Node_GetOperatorType, node),
      .since_version = ort_.get<int>(ort_->Node_GetSinceVersion, node),
  };
  if (result.domain == "ai.onnx") result.domain.clear();
  if (result.name.empty()) result.name = first_output_name(node);
  return result;
}

OnnxNode GraphReader::read_node(const OrtNode* node) const {
  OnnxNode result = read_heading(node);
  for (const auto* attribute :
       ort_.list<const OrtOpAttr*>(ort_->Node_GetNumAttributes, ort_->Node_GetAttributes, node)) {
    result.attributes.emplace(ort_.get<const char*>(ort_->OpAttr_GetName, attribute),
                              read_attribute(attribute));
  }
  for (const auto* input : all_inputs(node)) result.inputs.push_back(read_value(input));
  for (const auto* output : outputs(node)) result.outputs.push_back(read_value(output));
  return result;
}

// Some language models choose between two tables of rotations in this way. Left to ONNX Runtime,
// the If would cut the model in two, and copy a table for each token.
OnnxNode GraphReader::read_for_engine(const OrtNode* node) const {
  OnnxNode onnx = read_node(node);
  if (!onnx.domain.empty() || onnx.op_type != "If" || onnx.inputs.size() != 1) return onnx;
  std::array<const OrtGraph*, 2> bodies{};
  std::array<const char*, 2> attributes{};
  ort_.check(ort_->Node_GetSubgraphs(node, bodies.data(), bodies.size(), attributes.data()));
  if (std::string_view(attributes[0]) != "then_branch") std::ranges::reverse(bodies);
  OnnxNode choice{.name = onnx.name,
                  .domain = std::string(kOwnDomain),
                  .op_type = "Choose",
                  .since_version = 1,
                  .inputs = onnx.inputs,
                  .outputs = onnx.outputs};
  for (const OrtGraph* body : bodies) {
    if (!list_nodes(body).empty()) return onnx;
    for (const OrtValueInfo* output : outputs(body)) {
      OnnxValue table = read_value(output);
      if (!table.constant || !is_float(table.type) || table.rank() != 2) return onnx;
      table.name = onnx.outputs[0].part(static_cast<int>(choice.inputs.size()), {}).name;
      choice.inputs.push_back(std::move(table));
    }
  }
  return choice;
}

OnnxGraph GraphReader::read_partition(const OrtGraph* graph, const OrtNode* fused_node,
                                      const NameSet& enforced_inputs) const {
  OnnxGraph partition;
  for (const auto* info : inputs(fused_node)) {
    OnnxValue& input = partition.inputs.emplace_back(read_value(info));
    if (input.shape && !enforced_inputs.contains(input.name)) std::ranges::fill(*input.shape, -1);
  }
  for (const auto name : output_names(fused_node)) partition.outputs.emplace_back(name);
  for (const auto* node : list_nodes(graph)) partition.nodes.push_back(read_for_engine(node));
  return partition;
}

GraphReader::Values GraphReader::inputs(const OrtGraph* graph) const {
  return ort_.list<const OrtValueInfo*>(ort_->Graph_GetNumInputs, ort_->Graph_GetInputs, graph);
}

GraphReader::Values GraphReader::outputs(const OrtGraph* graph) const {
  return ort_.list<const OrtValueInfo*>(ort_->Graph_GetNumOutputs, ort_->Graph_GetOutputs, graph);
}

GraphReader::Values GraphReader::inputs(const OrtNode* node) const {
  return ort_.list<const OrtValueInfo*>(ort_->Node_GetNumInputs, ort_->Node_GetInputs, node);
}

GraphReader::Values GraphReader::outputs(const OrtNode* node) const {
  return ort_.list<const OrtValueInfo*>(ort_->Node_GetNumOutputs, ort_->Node_GetOutputs, node);
}

std::vector<std::string_view> GraphReader::names(const Values& values) const {
  std::vector<std::string_view> result;
  for (const auto* value : values) {
    if (value != nullptr) result.emplace_back(ort_.get<const char*>(ort_->GetValueInfoName, value));
  }
  return result;
}

OnnxValue GraphReader::read_value(const OrtValueInfo* info) const {
  if (info == nullptr) return {};
  OnnxValue value{.name = ort_.get<const char*>(ort_->GetValueInfoName, info)};

  // A value whose type nothing declares or infers is an error to this call, but not in a model.
  const OrtTypeInfo* type = nullptr;
  ort_->ReleaseStatus(ort_->GetValueInfoTypeInfo(info, &type));
  if (type == nullptr ||
      ort_.get<ONNXType>(ort_->GetOnnxTypeFromTypeInfo, type) != ONNX_TYPE_TENSOR) {
    return value;
  }
  const auto* tensor =
      ort_.get<const OrtTensorTypeAndShapeInfo*>(ort_->CastTypeInfoToTensorInfo, type);
  value.type = static_cast<ElementType>(
      ort_.get<ONNXTensorElementDataType>(ort_->GetTensorElementType, tensor));
  if (ort_->TensorTypeAndShape_HasShape(tensor) && !doubted_.contains(value.name)) {
    value.shape = ort_.list<int64_t>(ort_->GetDimensionsCount, ort_->GetDimensions, tensor);
    for (int64_t& size : *value.shape) size = std::max<int64_t>(size, -1);
  }
  if ((element_bytes(value.type) > 0 || is_nibble(value.type)) &&
      ort_.get<bool>(ort_->ValueInfo_IsConstantInitializer, info)) {
    read_constant(info, value);
  }
  return value;
}

// External data is mapped, not read, until someone touches it.
void GraphReader::read_constant(const OrtValueInfo* info, OnnxValue& value) const {
  const auto* tensor = ort_.get<const OrtValue*>(ort_->ValueInfo_GetInitializerValue, info);
  const std::span<const int64_t> shape = ort_.shape(tensor);
  value.shape.emplace(shape.begin(), shape.end());
  value.constant = host_bytes(ort_, tensor);
}

OnnxAttribute GraphReader::read_attribute(const OrtOpAttr* attribute) const {
  // This fails for the kinds that OrtOpAttrType lacks, and no operator of ours reads those.
  OrtOpAttrType type = ORT_OP_ATTR_UNDEFINED;
  ort_->ReleaseStatus(ort_->OpAttr_GetType(attribute, &type));
  switch (type) {
    case ORT_OP_ATTR_INT:
      return read_attribute_number<int64_t>(ort_, attribute, type);
    case ORT_OP_ATTR_FLOAT:
      return read_attribute_number<float>(ort_, attribute, type);
    case ORT_OP_ATTR_INTS:
      return read_attribute_list<std::vector<int64_t>>(ort_, attribute, type);
    case ORT_OP_ATTR_FLOATS:
      return read_attribute_list<std::vector<float>>(ort_, attribute, type);
    case ORT_OP_ATTR_STRING:
      return read_attribute_list<std::string>(ort_, attribute, type);
    case ORT_OP_ATTR_STRINGS:
      return read_attribute_strings(ort_, attribute);
    case ORT_OP_ATTR_TENSOR:
      return read_attribute_tensor(ort_, attribute);
    default:
      return std::monostate{};
  }
}

}  // namespace vulkite::provider
