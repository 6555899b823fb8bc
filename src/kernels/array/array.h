#pragma once
// Arrays of a program that is being planned. Computing with them, as with NumPy's, adds dispatches;
// slicing, transposing and broadcasting them adds none. Wrong shapes throw.

#include <memory>
#include <optional>

#include "base/elements.h"
#include "kernels/program.h"

namespace vulkite {

using Sizes = std::vector<int64_t>;

// The host computes arrays up to this size itself, if it knows their operands.
inline constexpr int64_t kMaxHostElements = 64;

struct Array {
  Array() = default;
  Array(Program* owner, ElementType element_type, Sizes sizes);  // row-major, with no memory yet
  Array(Program& owner, const Tensor& tensor);

  // Literals, which belong to no program and take the type of what they meet.
  Array(std::integral auto value)  // NOLINT(*-explicit-*)
      : Array(ElementType::kInt64, static_cast<int64_t>(value)) {}
  Array(std::floating_point auto value)  // NOLINT(*-explicit-*)
      : Array(ElementType::kFloat32, from_real(static_cast<float>(value))) {}
  Array(ElementType element_type, int64_t element);

  size_t rank() const { return shape.size(); }
  int64_t count() const { return element_count(shape); }
  // A negative axis counts from the end. Throws if there is no such axis.
  size_t axis(int64_t index) const;
  int64_t size(int64_t index) const { return shape[axis(index)]; }
  // Whether its memory starts with just its elements, in row-major order.
  bool is_dense() const;

  Program* program = nullptr;
  ElementType type = ElementType::kFloat32;
  Sizes shape;
  Sizes strides;  // these two in elements
  int64_t offset = 0;
  std::shared_ptr<const Elements> host;  // the memory, if the host has it
  Region region;                         // otherwise
};

using Arrays = std::vector<Array>;

// An array whose elements, in row-major order, the host knows.
Array host_array(Program& program, ElementType type, Sizes shape, Elements elements);
Array host_list(Program& program, Elements integers, ElementType type = ElementType::kInt64);
Array host_reals(Program& program, Sizes shape, std::span<const float> values);

// Throws unless `shape` is as expected. An expected size of -1 stands for any.
void require_shape(const Array& x, const Sizes& expected, std::string_view what);

// Where each element is in the array's memory.
Sizes host_places(const Array& x);

Sizes broadcast_sizes(const Sizes& a, const Sizes& b);
// `sizes` with `count` of them, from `axis`, replaced.
Sizes spliced(Sizes sizes, size_t axis, size_t count, const Sizes& replacement);
// The product of the sizes from `first` up to but not including `end`.
int64_t count_between(const Sizes& sizes, size_t first, size_t end = SIZE_MAX);

Array broadcast_to(Array x, const Sizes& shape);
Array transpose(const Array& x, const Sizes& order);
Array move_axis(const Array& x, int64_t from, int64_t to);
Array slice(Array x, int64_t axis, int64_t start, int64_t count, int64_t step = 1);
Array reverse(const Array& x, int64_t axis);
// One index of an axis, without that axis.
Array at(const Array& x, int64_t axis, int64_t index);

// These copy only if no strides can express the result.
Array reshape(const Array& x, const Sizes& shape);
Array unsqueeze(const Array& x, int64_t axis);
Array merge_axes(const Array& x, size_t first, size_t end);
Array split_axis(const Array& x, int64_t axis, const Sizes& sizes);
Array flatten(const Array& x);
// A list, laid along one of `rank` axes. The others have size 1.
Array along(const Array& list, size_t axis, size_t rank);

}  // namespace vulkite
