// Random numbers. Each node gets a new seed in each run, as its last input.

#include <array>
#include <numbers>

#include "ops/op_def.h"

namespace vulkite {
namespace {

using enum Function;

// SplitMix64: the hash of a counter, so that each element stands alone.
Array random_bits(const Call& call, const Sizes& shape) {
  const Array counter = places(Array(&call.program, ElementType::kInt32, shape));
  Array bits = cast(counter, ElementType::kUint64) * 0x9E3779B97F4A7C15U + call.inputs.back();
  bits = apply(kXor, {bits, apply(kShiftRight, {bits, 30})}) * 0xBF58476D1CE4E5B9U;
  bits = apply(kXor, {bits, apply(kShiftRight, {bits, 27})}) * 0x94D049BB133111EBU;
  return apply(kXor, {bits, apply(kShiftRight, {bits, 31})});
}

// In [0, 1), from the lowest 24 bits.
Array fraction(const Array& bits) { return (bits & 0xFFFFFF) * 0x1p-24F; }

Sizes shape_to_draw(const Call& call) {
  return call.node.op_type.ends_with("Like") ? call[0].shape
                                             : call.node.attribute("shape", Sizes{});
}

Arrays uniform(const Call& call) {
  const float low = call.real("low", 0);
  return {fraction(random_bits(call, shape_to_draw(call))) * (call.real("high", 1) - low) + low};
}

// By the method of Box and Muller.
Arrays normal(const Call& call) {
  const Array bits = random_bits(call, shape_to_draw(call));
  const Array radius = apply(kSqrt, {apply(kLog, {1 - fraction(bits)}) * -2});
  const Array angle = fraction(apply(kShiftRight, {bits, 32})) * (2 * std::numbers::pi);
  return {radius * apply(kCos, {angle}) * call.real("scale", 1) + call.real("mean", 0)};
}

void check_unseeded(const OnnxNode& node) {
  if (node.attributes.contains("seed")) decline("its seed asks for the CPU provider's numbers");
}

constexpr OpDef random_op(std::string_view name, Routine::Body routine) {
  return {.name = name, .routine = routine, .check = check_unseeded, .takes_seed = true};
}

constexpr auto kRandomOps = std::to_array<OpDef>({
    random_op("RandomNormal", normal),
    random_op("RandomNormalLike", normal),
    random_op("RandomUniform", uniform),
    random_op("RandomUniformLike", uniform),
});

}  // namespace

std::span<const OpDef> random_ops() { return kRandomOps; }

}  // namespace vulkite
