#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace vulkite {

// A size that is a number, or floor((symbol + offset) / divisor). That form is closed under
// windows and padding, so two branches of a network can be proved to have one size before any run.
// The same shape rules then serve a run, when every size is a number.
class Dim {
 public:
  Dim(int64_t value) : offset_(value) {}  // NOLINT(*-explicit-*): a number is a size

  static Dim symbol(uint32_t id);
  // What arithmetic outside the form gives. It equals nothing until it is given a symbol.
  static Dim unknown();

  bool is_number() const { return symbol_ == 0; }
  bool is_unknown() const;
  int64_t number() const { return offset_; }

  Dim operator+(int64_t amount) const;
  Dim floor_div(int64_t divisor) const;
  Dim operator*(const Dim& other) const;

  // Both are proofs, so both are false when nothing is known.
  bool equals(const Dim& other) const;
  bool differs(const Dim& other) const;

 private:
  int64_t offset_;
  int64_t divisor_ = 1;
  uint32_t symbol_ = 0;
};

using Shape = std::vector<Dim>;

Dim product(std::span<const Dim> dims);
bool equal_shapes(const Shape& a, const Shape& b);
bool may_be_equal(const Shape& a, const Shape& b);

// NumPy's broadcasting. Throws if the shapes cannot meet.
Shape broadcast_shapes(const Shape& a, const Shape& b);

// Every size must be a number.
std::vector<int64_t> numbers(const Shape& shape);

// As "[1, 3, ?, ?]".
std::string describe(const Shape& shape);

// Counts a negative axis from the end. Throws if it is outside the rank.
size_t resolve_axis(int64_t axis, size_t rank);

// What is known of a value.
struct Fact {
  Shape shape;
};

}  // namespace vulkite
