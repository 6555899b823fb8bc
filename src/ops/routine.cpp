#include "ops/routine.h"

namespace vulkite {

Routine::Routine(Body work, OnnxNode node) : body(work), onnx(std::move(node)) {
  for (OnnxValue& input : onnx.inputs) input.constant.reset();  // they are only borrowed
}

Arrays Routine::run(Program& program, Arrays inputs) const {
  Call call{.program = program, .node = onnx, .inputs = std::move(inputs)};
  for (ptrdiff_t index = 0; index < std::ssize(onnx.inputs); ++index) {
    if (!onnx.has_input(index)) call.inputs.emplace(call.inputs.begin() + index);
  }
  Arrays results = body(call);
  results.resize(onnx.outputs.size());
  for (size_t index = 0; index < results.size(); ++index) {
    const OnnxValue& output = onnx.outputs[index];
    if (!output.exists()) continue;
    require(results[index].program != nullptr, "it has no output '{}' in this form", output.name);
    if (results[index].type != output.type) results[index] = cast(results[index], output.type);
  }
  return results;
}

Array describe_array(Program& program, const Value& value) {
  Array array(&program, value.type, numbers(value.fact.shape));
  array.host = value.elements;
  return array;
}

}  // namespace vulkite
