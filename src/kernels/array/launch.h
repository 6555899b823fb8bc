#pragma once
// What the launchers of this folder share. typed.glsl is the other side.

#include "kernels/array/array.h"

namespace vulkite {

// The array's memory on the device. What only the host has becomes a table of the program.
Region device_region(Program& program, const Array& x);

// The unsigned integer type of the same size. Moving elements as that keeps every bit, and needs
// fewer pipelines.
ElementType raw_type(ElementType type);

inline constexpr int64_t kOctet = 8;

// Whether a kernel can read the last axis kOctet elements at a time. The second copies if not.
bool has_aligned_rows(const Array& x);
Array with_aligned_rows(const Array& x);

// One dispatch, which writes a new row-major array.
class Launch {
 public:
  Launch(Program& program, const Shader& shader, ElementType type, const Sizes& shape,
         int64_t threads = 128);

  // Binds a, b and c. With `raw`, the kernel sees them and the output in their raw types.
  void read(const Arrays& operands, bool raw = false);
  // Appends the parameters of walk.glsl, for operands that all have one shape.
  void walk(const Arrays& operands);

  // After that: whether each_element.glsl will take several elements at a time.
  bool has_runs() const { return has_runs_; }

  // For a kernel that includes each_element.glsl, whose first parameter this inserts.
  Array for_each_element(int64_t steps_per_element = 1);
  Array finish(int64_t workgroups, double flops);

  Array output;
  Dispatch dispatch;

 private:
  Program& program_;
  bool has_runs_ = false;
};

// If x is all that the last dispatch wrote, element by element in fp32, repeats that dispatch in
// fp16. This takes the place of a cast, and the first is dropped unless something else reads it.
std::optional<Array> compute_again_as_half(const Array& x);

// x with one axis left to the kernel: the others are broadcast to `shape`, and that one stands
// still at its start.
Array across_axis(Array x, size_t axis, const Sizes& shape);

}  // namespace vulkite
