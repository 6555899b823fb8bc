#include "kernels/array/launch.h"

#include <fmt/ranges.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/array/map.h"

namespace vulkite {
namespace {

constexpr size_t kOutputTypeId = 3;
constexpr size_t kOperandsId = 7;
constexpr size_t kRunId = 31;

// Below this there are too few threads to fill a GPU, and a run only makes each slower.
constexpr int64_t kLeastElementsForRuns = 1 << 19;

size_t type_code(ElementType type) {
  const size_t kind = is_signed_integer(type)      ? 16
                      : is_float(type)             ? 32
                      : type == ElementType::kBool ? 64
                                                   : 0;
  return kind + element_bytes(type);
}

// Lays out the threads of each_element.glsl. Returns the number of workgroups.
int64_t share_elements(Dispatch& dispatch, const Array& output, bool has_runs) {
  const auto bytes = static_cast<int64_t>(element_bytes(output.type));
  const int64_t lanes = has_runs ? std::min(16 / bytes, kOctet) : std::max<int64_t>(4 / bytes, 1);
  if (has_runs) dispatch.set_constants(kRunId, {lanes});
  return ceil_div(output.count(), lanes * dispatch.pipeline.constants[0]);
}

}  // namespace

Region device_region(Program& program, const Array& x) {
  return x.host ? program.add_table(pack_elements(x.type, *x.host)) : x.region;
}

ElementType raw_type(ElementType type) {
  switch (element_bytes(type)) {
    case 1:
      return ElementType::kUint8;
    case 2:
      return ElementType::kUint16;
    case 4:
      return ElementType::kUint32;
    default:
      return ElementType::kUint64;
  }
}

bool has_aligned_rows(const Array& x) {
  bool aligned = x.strides.back() == 1 && x.offset % kOctet == 0;
  for (size_t axis = 0; axis + 1 < x.rank(); ++axis) {
    aligned = aligned && (x.shape[axis] == 1 || x.strides[axis] % kOctet == 0);
  }
  return aligned;
}

Array with_aligned_rows(const Array& x) { return has_aligned_rows(x) ? x : dense(x); }

Launch::Launch(Program& program, const Shader& shader, ElementType type, const Sizes& shape,
               int64_t threads)
    : output(&program, type, shape),
      dispatch(shader, threads, program.add_tensor(type, Layout::kRowMajor, shape), {}),
      program_(program) {
  output.region = dispatch.bindings[0];
  dispatch.bindings.resize(1);
  dispatch.set_constants(1, {false, false, type_code(type), 4, 4, 4, 1});
}

void Launch::read(const Arrays& operands, bool raw) {
  if (raw) dispatch.set_constants(kOutputTypeId, {type_code(raw_type(output.type))});
  for (const Array& operand : operands) {
    dispatch.set_constants(kOutputTypeId + dispatch.bindings.size(),
                           {type_code(raw ? raw_type(operand.type) : operand.type)});
    dispatch.bindings.push_back(device_region(program_, operand));
  }
}

void Launch::walk(const Arrays& operands) {
  const Sizes& shape = operands[0].shape;
  std::vector<Sizes> axes;  // innermost first: a size, and each operand's stride
  for (size_t axis = shape.size(); output.count() > 0 && axis-- > 0;) {
    if (shape[axis] == 1) continue;
    Sizes entry{shape[axis]};
    bool continues = !axes.empty();
    for (const Array& operand : operands) {
      continues = continues && operand.strides[axis] == axes.back()[entry.size()] * axes.back()[0];
      entry.push_back(operand.strides[axis]);
    }
    if (continues) {
      axes.back()[0] *= shape[axis];
    } else {
      axes.push_back(std::move(entry));
    }
  }
  if (axes.empty()) axes.emplace_back(1 + operands.size(), 1);

  has_runs_ =
      output.count() >= kLeastElementsForRuns && shape == output.shape && axes[0][0] % kOctet == 0;
  dispatch.set_constants(kOperandsId, {operands.size()});
  dispatch.add_parameters({axes.size()});
  for (const Array& operand : operands) dispatch.add_parameters({operand.offset});
  for (const Sizes& entry : axes) {
    for (const int64_t word : entry) dispatch.add_parameters({word});
  }
}

Array Launch::for_each_element(int64_t steps_per_element) {
  constexpr double kInstructionsPerStep = 16;
  const int64_t elements = output.count();
  dispatch.parameters.insert(dispatch.parameters.begin(), static_cast<uint32_t>(elements));
  dispatch.is_by_elements = true;
  return finish(share_elements(dispatch, output, has_runs_),
                kInstructionsPerStep * static_cast<double>(elements * steps_per_element));
}

Array Launch::finish(int64_t workgroups, double flops) {
  if (dispatch.parameters.size() > kMaxParameterWords) {
    fail(ErrorCode::kUnsupported, "the shape {} has too many axes", output.shape);
  }
  dispatch.workload = {.workgroups = static_cast<double>(workgroups), .flops = flops};
  dispatch.variant = element_name(output.type);
  program_.add(std::move(dispatch));
  return output;
}

std::optional<Array> compute_again_as_half(const Array& x) {
  if (x.host || !x.is_dense() || x.program->dispatches.empty()) return {};
  Program& program = *x.program;
  const Dispatch& last = program.dispatches.back();
  if (!last.is_by_elements || last.bindings[0].storage != x.region.storage ||
      last.parameters[0] != x.count() ||
      last.pipeline.constants[kOutputTypeId] != type_code(ElementType::kFloat32)) {
    return {};
  }
  Dispatch again = last;
  Array output(program, program.add_tensor(ElementType::kFloat16, Layout::kRowMajor, x.shape));
  again.bindings[0] = output.region;
  again.set_constants(kOutputTypeId, {type_code(output.type)});
  const bool has_runs = again.pipeline.constants.size() > kRunId;
  again.workload.workgroups = static_cast<double>(share_elements(again, output, has_runs));
  again.variant = element_name(output.type);
  program.add(std::move(again));
  return output;
}

Array across_axis(Array x, size_t axis, const Sizes& shape) {
  x.shape[axis] = 1;
  return broadcast_to(std::move(x), shape);
}

}  // namespace vulkite
