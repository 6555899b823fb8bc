#include "kernels/array/map.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/array/host_math.h"
#include "kernels/array/launch.h"
#include "kernels/elementwise.h"

namespace vulkite {
namespace {

constexpr uint32_t kAnySpirv[] = {
#include "map_any.spv.inc"
};
constexpr uint32_t kIntegerSpirv[] = {
#include "map_integer.spv.inc"
};
constexpr uint32_t kRealSpirv[] = {
#include "map_real.spv.inc"
};
constexpr uint32_t kCheckSpirv[] = {
#include "check.spv.inc"
};
constexpr Shader kAnyShader{.name = "map_any", .spirv = kAnySpirv};
constexpr Shader kIntegerShader{.name = "map_integer", .spirv = kIntegerSpirv};
constexpr Shader kRealShader{.name = "map_real", .spirv = kRealSpirv};
constexpr Shader kCheckShader{.name = "check", .spirv = kCheckSpirv};

// The parameters have room for this many axes of three operands.
constexpr size_t kMaxWalkedAxes = 6;

Array launch_map(Function function, Arrays operands, ElementType type) {
  const Array& first = operands[0];
  if (operands.size() > 1 && first.rank() > kMaxWalkedAxes) {
    std::ranges::transform(operands, operands.begin(), dense);
  }
  const Shader& shader = function >= Function::kConvert ? kAnyShader
                         : is_float(first.type)         ? kRealShader
                                                        : kIntegerShader;
  Launch launch(*first.program, shader, type, first.shape);
  if (function != Function::kPlace) {
    launch.read(operands, function == Function::kSelect ||
                              (function == Function::kConvert && type == first.type));
  }
  launch.dispatch.set_constants(8, {static_cast<uint32_t>(function)});
  launch.walk(operands);
  return launch.for_each_element();
}

Array map(Function function, Arrays operands, ElementType type) {
  Sizes shape;
  Program* program = nullptr;
  for (const Array& operand : operands) {
    shape = broadcast_sizes(shape, operand.shape);
    if (operand.program != nullptr) program = operand.program;
  }
  for (Array& operand : operands) {
    operand = broadcast_to(std::move(operand), shape);
    operand.program = program;
  }
  if (auto result = map_on_host(function, operands, type)) return *result;
  return launch_map(function, std::move(operands), type);
}

}  // namespace

Array apply(Function function, Arrays operands, std::optional<ElementType> type) {
  const bool real =
      function >= Function::kFloor || std::ranges::any_of(operands, is_float, &Array::type);
  const bool unsigned_wide = std::ranges::contains(operands, ElementType::kUint64, &Array::type);
  for (Array& operand : operands) {
    if (unsigned_wide && !real && operand.program == nullptr) operand.type = ElementType::kUint64;
    if (real && !is_float(operand.type)) operand = cast(operand, ElementType::kFloat32);
  }
  const bool compares = function >= Function::kEqual && function <= Function::kLessOrEqual;
  const Array& typical = operands[0].program != nullptr ? operands[0] : operands.back();
  const ElementType result = type.value_or(compares ? ElementType::kBool
                                           : real   ? ElementType::kFloat32
                                                    : typical.type);
  return map(function, std::move(operands), result);
}

Array apply_chain(const Chain& chain, const Array& x) {
  const Tensor input = to_tensor(flatten(x));
  const Tensor output = x.program->add_tensor(x.type, Layout::kRowMajor, input.shape);
  add_elementwise(*x.program, chain, std::array{broadcast(input, 1)}, output);
  return reshape({*x.program, output}, x.shape);
}

Array cast(const Array& x, ElementType type) {
  if (x.type == ElementType::kFloat32 && type == ElementType::kFloat16) {
    if (auto halves = compute_again_as_half(x)) return *halves;
  }
  return x.type == type ? x : map(Function::kConvert, {x}, type);
}

Array reinterpret(Array x, ElementType type) {
  if (x.host) {
    x.region = device_region(*x.program, x);
    x.host.reset();
  }
  x.type = type;
  return x;
}

Array select(const Array& condition, const Array& if_true, const Array& if_false) {
  const bool widens = if_false.program != nullptr && if_false.type == ElementType::kFloat32;
  const ElementType type = if_true.program == nullptr || widens ? if_false.type : if_true.type;
  return map(Function::kSelect, {condition, cast(if_true, type), cast(if_false, type)}, type);
}

Array quantized(const Array& x, const Array& scale, const Array& zero_point, ElementType type) {
  return map(Function::kQuantize,
             {x, is_float(scale.type) ? scale : cast(scale, ElementType::kFloat32), zero_point},
             type);
}

Array dequantized(const Array& x, const Array& scale, const Array& zero_point, ElementType type) {
  return map(Function::kDequantize, {x, scale, zero_point}, type);
}

void write_to_output(const Array& x, size_t index) {
  std::vector<Storage>& storages = x.program->storages;
  const bool owns_storage =
      !x.host && x.is_dense() && storages[x.region.storage].kind == Storage::Kind::kArena &&
      storages[x.region.storage].size_bytes == x.count() * element_bytes(x.type);
  const Array source = owns_storage ? x : launch_map(Function::kConvert, {x}, x.type);
  storages[source.region.storage].kind = Storage::Kind::kOutput;
  storages[source.region.storage].index = index;
}

Array dense(const Array& x) { return x.is_dense() ? x : map(Function::kConvert, {x}, x.type); }

Tensor to_tensor(const Array& x) {
  if (!x.is_dense()) return to_tensor(dense(x));
  return {.type = x.type, .shape = x.shape, .region = device_region(*x.program, x)};
}

Elements read(const Array& x) {
  if (x.count() == 0) return {};
  if (!x.host) {
    // Only an input, or what a dispatch writes, can be read back.
    const Storage::Kind kind = x.program->storages[x.region.storage].kind;
    const bool is_stored = kind == Storage::Kind::kWeights || kind == Storage::Kind::kTable;
    return x.program->read_back(
        to_tensor(is_stored ? launch_map(Function::kConvert, {x}, x.type) : x));
  }
  Elements elements = host_places(x);
  for (int64_t& element : elements) element = (*x.host)[element];
  return elements;
}

Array places(const Array& x) {
  if (x.count() > kMaxHostElements) return launch_map(Function::kPlace, {x}, ElementType::kInt32);
  return host_array(*x.program, ElementType::kInt32, x.shape, host_places(x));
}

Array iota(Program& program, int64_t count) {
  return places(Array(&program, ElementType::kInt32, {count}));
}

Array filled(Program& program, ElementType type, const Sizes& shape, const Array& value) {
  Array result = broadcast_to(cast(value, type), Array(&program, type, shape).shape);
  result.program = &program;
  return result;
}

void require_within(const Array& x, int64_t least, int64_t greatest, const std::string& message) {
  if (x.host || x.count() == 0) {
    for (const int64_t value : read(x)) {
      if (value < least || value > greatest) Check{message}.raise(value);
    }
    return;
  }
  constexpr int64_t kThreads = 128;
  Launch launch(*x.program, kCheckShader, ElementType::kUint32, {}, kThreads);
  launch.dispatch.bindings[0] = x.program->add_check({message});
  launch.read({dense(x)});
  launch.dispatch.add_parameters({x.count(), least, static_cast<uint64_t>(least) >> 32U, greatest,
                                  static_cast<uint64_t>(greatest) >> 32U});
  const int64_t workgroups = std::min(ceil_div(x.count(), kThreads), Check::kReports);
  launch.dispatch.add_parameters({workgroups});
  launch.finish(workgroups, 0);
}

}  // namespace vulkite
