#include "graph/dim.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/error.h"

namespace vulkite {
namespace {

constexpr uint32_t kUnknownSymbol = UINT32_MAX;

// Far above any real size, and far enough below 2^63 that checked operands cannot overflow.
constexpr double kLimit = 0x1p60;

bool in_range(double estimate) { return std::abs(estimate) < kLimit; }

double real(int64_t value) { return static_cast<double>(value); }

Dim overflow(const Dim& dim) {
  if (dim.is_number()) fail(ErrorCode::kUnsupported, "a size overflows 64 bits");
  return Dim::unknown();
}

}  // namespace

Dim Dim::symbol(uint32_t id) {
  Dim dim = 0;
  dim.symbol_ = id + 1;
  return dim;
}

Dim Dim::unknown() { return symbol(kUnknownSymbol - 1); }

bool Dim::is_unknown() const { return symbol_ == kUnknownSymbol; }

Dim Dim::operator+(int64_t amount) const {
  if (!in_range(std::abs(real(offset_)) + std::abs(real(amount)) * real(divisor_))) {
    return overflow(*this);
  }
  Dim sum = *this;
  sum.offset_ += amount * divisor_;
  return sum;
}

Dim Dim::floor_div(int64_t divisor) const {
  if (is_number()) return offset_ / divisor - (offset_ % divisor < 0 ? 1 : 0);
  if (!in_range(real(divisor_) * real(divisor))) return unknown();
  Dim quotient = *this;
  quotient.divisor_ *= divisor;
  return quotient;
}

Dim Dim::operator*(const Dim& other) const {
  if (equals(1) || other.equals(0)) return other;
  if (other.equals(1) || equals(0)) return *this;
  if (!is_number() || !other.is_number()) return unknown();
  return in_range(real(offset_) * real(other.offset_)) ? offset_ * other.offset_ : overflow(*this);
}

bool Dim::equals(const Dim& other) const {
  return !is_unknown() && symbol_ == other.symbol_ && offset_ == other.offset_ &&
         divisor_ == other.divisor_;
}

bool Dim::differs(const Dim& other) const {
  return is_number() && other.is_number() && offset_ != other.offset_;
}

Dim product(std::span<const Dim> dims) {
  return std::accumulate(dims.begin(), dims.end(), Dim(1), std::multiplies{});
}

bool equal_shapes(const Shape& a, const Shape& b) { return std::ranges::equal(a, b, &Dim::equals); }

bool may_be_equal(const Shape& a, const Shape& b) {
  return std::ranges::equal(a, b, std::not_fn(&Dim::differs));
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    Dim& size = result[result.size() - shorter.size() + axis];
    const Dim& other = shorter[axis];
    if (other.equals(1) || other.equals(size)) continue;
    if (size.differs(other) && !size.equals(1)) {
      fail(ErrorCode::kInvalidArgument, "the shapes {} and {} cannot be broadcast together",
           describe(a), describe(b));
    }
    if (size.equals(1) || other.is_number()) {
      size = other;
    } else if (!size.is_number()) {
      size = Dim::unknown();  // either may turn out to be 1
    }
  }
  return result;
}

std::vector<int64_t> numbers(const Shape& shape) {
  std::vector<int64_t> sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), &Dim::number);
  return sizes;
}

std::string describe(const Shape& shape) {
  std::vector<std::string> sizes(shape.size());
  std::ranges::transform(shape, sizes.begin(), [](const Dim& dim) {
    return dim.is_number() ? std::to_string(dim.number()) : "?";
  });
  return fmt::format("[{}]", fmt::join(sizes, ", "));
}

size_t resolve_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) {
    fail(ErrorCode::kInvalidArgument, "{} is outside [{}, {}]", axis, -count, count - 1);
  }
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

}  // namespace vulkite
