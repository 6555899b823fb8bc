#pragma once
// Functions applied element by element, with NumPy's broadcasting.

#include "kernels/array/array.h"
#include "kernels/chain.h"

namespace vulkite {

enum class Function : uint8_t {
#include "kernels/array/functions.inc"
};

// Unless `type` says otherwise, a function of any float gives float32, so that a sequence of them
// rounds to float16 only once. One of integers gives the first's type.
Array apply(Function function, Arrays operands, std::optional<ElementType> type = {});

// A chain of steps over floats, as one dispatch.
Array apply_chain(const Chain& chain, const Array& x);

Array cast(const Array& x, ElementType type);
// The same bits, as another type of their size.
Array reinterpret(Array x, ElementType type);
Array select(const Array& condition, const Array& if_true, const Array& if_false);

// Between floats and integers of 8 or 16 bits, where real = (integer - zero_point) * scale.
// Dequantising also takes int32.
Array quantized(const Array& x, const Array& scale, const Array& zero_point, ElementType type);
Array dequantized(const Array& x, const Array& scale, const Array& zero_point, ElementType type);

// Has whatever computes x write straight to an output of the program, or else copies it there.
void write_to_output(const Array& x, size_t index);
// Copies only what is not dense already.
Array dense(const Array& x);
// Dense, on the device.
Tensor to_tensor(const Array& x);

// The elements, in row-major order. Those that only the device has are read back, and become part
// of the plan's key: this is for what sets a shape.
Elements read(const Array& x);

// Where each element is in x's memory, as int32.
Array places(const Array& x);
// 0, 1, 2 and so on, as int32.
Array iota(Program& program, int64_t count);
// An array of any shape whose elements are all `value`, which takes no memory.
Array filled(Program& program, ElementType type, const Sizes& shape, const Array& value);

// Fails the run if an integer is outside the range. "{}" in the message stands for that integer.
void require_within(const Array& x, int64_t least, int64_t greatest, const std::string& message);

inline Array operator+(const Array& a, const Array& b) { return apply(Function::kAdd, {a, b}); }
inline Array operator-(const Array& a, const Array& b) {
  return apply(Function::kSubtract, {a, b});
}
inline Array operator*(const Array& a, const Array& b) {
  return apply(Function::kMultiply, {a, b});
}
inline Array operator/(const Array& a, const Array& b) { return apply(Function::kDivide, {a, b}); }
inline Array operator&(const Array& a, const Array& b) { return apply(Function::kAnd, {a, b}); }
inline Array operator|(const Array& a, const Array& b) { return apply(Function::kOr, {a, b}); }
inline Array operator!(const Array& a) { return apply(Function::kEqual, {a, 0}); }
inline Array operator<(const Array& a, const Array& b) { return apply(Function::kLess, {a, b}); }
inline Array operator<=(const Array& a, const Array& b) {
  return apply(Function::kLessOrEqual, {a, b});
}
inline Array equal(const Array& a, const Array& b) { return apply(Function::kEqual, {a, b}); }
inline Array maximum(const Array& a, const Array& b) { return apply(Function::kMax, {a, b}); }
inline Array minimum(const Array& a, const Array& b) { return apply(Function::kMin, {a, b}); }
inline Array clamp(const Array& x, const Array& low, const Array& high) {
  return minimum(maximum(x, low), high);
}

}  // namespace vulkite
