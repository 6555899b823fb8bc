#include "kernels/array/host_math.h"

#include <cmath>

namespace vulkite {
namespace {

using Element = std::optional<int64_t>;
using enum Function;

Element convert(ElementType from, ElementType to, int64_t a) {
  if (to == ElementType::kBool) return is_float(from) ? to_real(a) != 0 : a != 0;
  if (is_float(from) == is_float(to)) return a;
  if (is_float(to)) return from_real(static_cast<float>(a));
  return std::abs(to_real(a)) < 0x1p31F ? Element(static_cast<int64_t>(to_real(a))) : Element();
}

Element real_function(Function function, float a, float b) {
  switch (function) {
    case kAdd:
      return from_real(a + b);
    case kSubtract:
      return from_real(a - b);
    case kMultiply:
      return from_real(a * b);
    case kDivide:
      return from_real(a / b);
    case kFloor:
      return from_real(std::floor(a));
    case kCeil:
      return from_real(std::ceil(a));
    case kSqrt:
      return from_real(std::sqrt(a));
    case kPower:
      return from_real(std::pow(a, b));
    case kMax:
      return from_real(std::isnan(b) ? b : std::max(a, b));
    case kMin:
      return from_real(std::isnan(b) ? b : std::min(a, b));
    case kEqual:
      return a == b;
    case kLess:
      return a < b;
    case kLessOrEqual:
      return a <= b;
    default:
      return {};
  }
}

Element divide(Function function, int64_t a, int64_t b) {
  if (b == 0 || a == INT64_MIN) return {};
  if (function == kDivide) return a / b;
  const int64_t rest = a % b;
  return function == kModulo && rest != 0 && (a < 0) != (b < 0) ? rest + b : rest;
}

Element integer_function(Function function, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a);  // these wrap round
  const auto y = static_cast<uint64_t>(b);
  switch (function) {
    case kAdd:
      return x + y;
    case kSubtract:
      return x - y;
    case kMultiply:
      return x * y;
    case kDivide:
    case kRemainder:
    case kModulo:
      return divide(function, a, b);
    case kAbs:
      return a < 0 ? 0 - x : x;
    case kMax:
      return std::max(a, b);
    case kMin:
      return std::min(a, b);
    case kEqual:
      return a == b;
    case kLess:
      return a < b;
    case kLessOrEqual:
      return a <= b;
    case kAnd:
      return x & y;
    case kOr:
      return x | y;
    default:
      return {};
  }
}

Element evaluate(Function function, ElementType from, ElementType to, int64_t a, int64_t b) {
  if (from == ElementType::kUint64 && (a < 0 || b < 0)) return {};
  if (function == kConvert) return convert(from, to, a);
  return is_float(from) ? real_function(function, to_real(a), to_real(b))
                        : integer_function(function, a, b);
}

}  // namespace

bool is_for_host(const Arrays& operands, const Sizes& shape) {
  return element_count(shape) <= kMaxHostElements &&
         std::ranges::all_of(operands, [](const Array& x) { return x.host != nullptr; });
}

std::optional<Array> map_on_host(Function function, const Arrays& operands, ElementType type) {
  const Array& first = operands[0];
  if (!is_for_host(operands, first.shape)) return {};
  Elements results = read(first);
  const Elements last = read(operands.back());
  const Elements chosen = function == kSelect ? read(operands[1]) : Elements();
  for (size_t index = 0; index < results.size(); ++index) {
    const int64_t a = results[index];
    const Element result = function == kSelect
                               ? (a != 0 ? chosen : last)[index]
                               : evaluate(function, first.type, type, a, last[index]);
    if (!result) return {};
    results[index] = *result;
  }
  Array array(first.program, type, first.shape);
  array.host = std::make_shared<Elements>(unpack_elements(type, pack_elements(type, results)));
  return array;
}

}  // namespace vulkite
