// Comparisons, truth values, bits and casts.

#include <array>
#include <limits>

#include "ops/elementwise.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

using enum Function;

template <Function kFunction, bool kMirrored = false>
Arrays binary(const Call& call) {
  return {apply(kFunction, {call[kMirrored ? 1 : 0], call[kMirrored ? 0 : 1]})};
}

Arrays logical_not(const Call& call) { return {!call[0]}; }

Arrays bitwise_not(const Call& call) { return {apply(kXor, {call[0], -1})}; }

Arrays shift_bits(const Call& call) {
  const bool left = call.choice("direction", {"LEFT", "RIGHT"}) == "LEFT";
  return {apply(left ? kShiftLeft : kShiftRight, call.inputs)};
}

Arrays is_nan(const Call& call) { return {!equal(call[0], call[0])}; }

Arrays is_infinite(const Call& call) {
  const auto detect = [&](const char* attribute, float sign) {
    return equal(call[0], call.flag(attribute, true) ? sign * std::numeric_limits<float>::infinity()
                                                     : std::numeric_limits<float>::quiet_NaN());
  };
  return {detect("detect_negative", -1) | detect("detect_positive", 1)};
}

Arrays where(const Call& call) { return {select(call[0], call[1], call[2])}; }

Arrays convert(const Call& call) { return {cast(call[0], call.output_type())}; }

Value& import_cast(Importer& importer) {
  Value& input = importer.tensor(0);
  const ElementType type = importer.node().outputs[0].type;
  if (!is_float(type)) decline("it casts to {}", element_name(type));
  if (type == input.type) return input;
  return importer.add(Elementwise({}, type == ElementType::kFloat16), {&input}, type);
}

Arrays cast_bits(const Call& call) {
  require(element_bytes(call[0].type) == element_bytes(call.output_type()),
          "its two types differ in size");
  return {reinterpret(call[0], call.output_type())};
}

constexpr auto kLogicOps = std::to_array<OpDef>({
    {"And", binary<kAnd>, 7},
    {"BitCast", cast_bits},
    {"BitShift", shift_bits},
    {"BitwiseAnd", binary<kAnd>},
    {"BitwiseNot", bitwise_not},
    {"BitwiseOr", binary<kOr>},
    {"BitwiseXor", binary<kXor>},
    {"Cast", convert, 6, import_cast},
    {"CastLike", convert, 15, import_cast},
    {"Equal", binary<kEqual>, 7},
    {"Greater", binary<kLess, true>, 7},
    {"GreaterOrEqual", binary<kLessOrEqual, true>},
    {"IsInf", is_infinite},
    {"IsNaN", is_nan},
    {"Less", binary<kLess>, 7},
    {"LessOrEqual", binary<kLessOrEqual>},
    {"Not", logical_not},
    {"Or", binary<kOr>, 7},
    {"Where", where},
    {"Xor", binary<kXor>, 7},
});

}  // namespace

std::span<const OpDef> logic_ops() { return kLogicOps; }

}  // namespace vulkite
