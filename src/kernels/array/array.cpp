#include "kernels/array/array.h"

#include <fmt/ranges.h>

#include <numeric>

#include "base/error.h"
#include "graph/dim.h"
#include "kernels/array/map.h"

namespace vulkite {
namespace {

// The strides that give x's elements this shape where they lie, if there are any.
std::optional<Sizes> strides_for(const Array& x, const Sizes& shape) {
  Sizes strides(shape.size());
  size_t source = x.rank();
  int64_t left = 1;  // of a run of x's axes that are evenly spaced together
  int64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    while (left % shape[axis] != 0) {
      --source;
      if (x.shape[source] == 1) continue;
      if (left == 1) stride = x.strides[source];
      if (x.strides[source] != stride * left) return {};
      left *= x.shape[source];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return strides;
}

}  // namespace

Array::Array(Program* owner, ElementType element_type, Sizes sizes)
    : program(owner), type(element_type), shape(std::move(sizes)) {
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    fail(ErrorCode::kInvalidArgument, "the shape {} has a negative size", shape);
  }
  strides = row_major_strides(shape);
}

Array::Array(Program& owner, const Tensor& tensor) : Array(&owner, tensor.type, tensor.shape) {
  if (tensor.layout != Layout::kRowMajor && count() > 0) strides = tensor.strides();
  region = tensor.region;
}

Array::Array(ElementType element_type, int64_t element)
    : type(element_type), host(std::make_shared<Elements>(1, element)) {}

size_t Array::axis(int64_t index) const { return resolve_axis(index, rank()); }

bool Array::is_dense() const {
  if (count() == 0) return true;
  int64_t stride = 1;
  for (size_t index = rank(); index-- > 0; stride *= shape[index]) {
    if (shape[index] != 1 && strides[index] != stride) return false;
  }
  return offset == 0;
}

Array host_array(Program& program, ElementType type, Sizes shape, Elements elements) {
  Array array(&program, type, std::move(shape));
  array.host = std::make_shared<Elements>(std::move(elements));
  return array;
}

Array host_list(Program& program, Elements integers, ElementType type) {
  Sizes shape{std::ssize(integers)};
  return host_array(program, type, std::move(shape), std::move(integers));
}

Array host_reals(Program& program, Sizes shape, std::span<const float> values) {
  Elements elements(values.size());
  std::ranges::transform(values, elements.begin(), from_real);
  return host_array(program, ElementType::kFloat32, std::move(shape), std::move(elements));
}

void require_shape(const Array& x, const Sizes& expected, std::string_view what) {
  const auto fits = [](int64_t size, int64_t wanted) { return wanted == -1 || size == wanted; };
  if (std::ranges::equal(x.shape, expected, fits)) return;
  Shape shown;
  for (const int64_t size : expected) shown.push_back(size == -1 ? Dim::unknown() : size);
  fail(ErrorCode::kInvalidArgument, "{} has the shape {}, not {}", what, x.shape, describe(shown));
}

Sizes host_places(const Array& x) {
  Sizes places(x.count(), x.offset);
  for (size_t element = 0; element < places.size(); ++element) {
    auto rest = static_cast<int64_t>(element);
    for (size_t axis = x.rank(); axis-- > 0; rest /= x.shape[axis]) {
      places[element] += rest % x.shape[axis] * x.strides[axis];
    }
  }
  return places;
}

Sizes broadcast_sizes(const Sizes& a, const Sizes& b) {
  if (a.empty() || a == b) return b;
  return numbers(broadcast_shapes({a.begin(), a.end()}, {b.begin(), b.end()}));
}

Sizes spliced(Sizes sizes, size_t axis, size_t count, const Sizes& replacement) {
  const auto first = sizes.begin() + static_cast<ptrdiff_t>(axis);
  sizes.insert(sizes.erase(first, first + static_cast<ptrdiff_t>(count)), replacement.begin(),
               replacement.end());
  return sizes;
}

int64_t count_between(const Sizes& sizes, size_t first, size_t end) {
  return element_count(std::span(sizes).first(std::min(end, sizes.size())).subspan(first));
}

Array broadcast_to(Array x, const Sizes& shape) {
  if (x.shape != shape && broadcast_sizes(x.shape, shape) != shape) {
    fail(ErrorCode::kInvalidArgument, "the shape {} cannot be broadcast to {}", x.shape, shape);
  }
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    if (x.shape[axis] == 1) x.strides[axis] = 0;
  }
  x.strides.insert(x.strides.begin(), shape.size() - x.rank(), 0);
  x.shape = shape;
  return x;
}

Array transpose(const Array& x, const Sizes& order) {
  Sizes axes(x.rank());
  std::ranges::iota(axes, 0);
  if (!std::ranges::is_permutation(order, axes)) {
    fail(ErrorCode::kInvalidArgument, "{} is not an order of the axes of {}", order, x.shape);
  }
  Array result = x;
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    result.shape[axis] = x.shape[order[axis]];
    result.strides[axis] = x.strides[order[axis]];
  }
  return result;
}

Array move_axis(const Array& x, int64_t from, int64_t to) {
  Sizes order(x.rank());
  std::ranges::iota(order, 0);
  const int64_t moved = order[x.axis(from)];
  return transpose(x, spliced(spliced(order, moved, 1, {}), x.axis(to), 0, {moved}));
}

Array slice(Array x, int64_t axis, int64_t start, int64_t count, int64_t step) {
  const size_t index = x.axis(axis);
  if (count <= 1) step = 1;
  const int64_t last = start + (count - 1) * step;
  if (count < 0 ||
      (count > 0 && (std::min(start, last) < 0 || std::max(start, last) >= x.shape[index]))) {
    fail(ErrorCode::kInvalidArgument, "axis {} of {} does not have {} entries from {}", index,
         x.shape, count, start);
  }
  if (count > 0) x.offset += start * x.strides[index];
  x.strides[index] *= step;
  x.shape[index] = count;
  return x;
}

Array reverse(const Array& x, int64_t axis) {
  return slice(x, axis, x.size(axis) - 1, x.size(axis), -1);
}

Array at(const Array& x, int64_t axis, int64_t index) {
  return reshape(slice(x, axis, index, 1), spliced(x.shape, x.axis(axis), 1, {}));
}

Array reshape(const Array& x, const Sizes& shape) {
  Array result(x.program, x.type, shape);
  if (result.count() != x.count()) {
    fail(ErrorCode::kInvalidArgument, "the input {} cannot be reshaped to {}", x.shape, shape);
  }
  const auto share = [&](const Array& source) {
    result.offset = source.offset;
    result.host = source.host;
    result.region = source.region;
  };
  if (x.is_dense()) {
    share(x);
  } else if (auto strides = strides_for(x, shape)) {
    share(x);
    result.strides = std::move(*strides);
  } else {
    share(dense(x));
  }
  return result;
}

Array unsqueeze(const Array& x, int64_t axis) {
  return reshape(x, spliced(x.shape, resolve_axis(axis, x.rank() + 1), 0, {1}));
}

Array merge_axes(const Array& x, size_t first, size_t end) {
  if (first > end || end > x.rank()) {
    fail(ErrorCode::kInvalidArgument, "the shape {} has too few axes", x.shape);
  }
  return reshape(x, spliced(x.shape, first, end - first, {count_between(x.shape, first, end)}));
}

Array split_axis(const Array& x, int64_t axis, const Sizes& sizes) {
  return reshape(x, spliced(x.shape, x.axis(axis), 1, sizes));
}

Array flatten(const Array& x) { return reshape(x, {x.count()}); }

Array along(const Array& list, size_t axis, size_t rank) {
  Sizes shape(rank, 1);
  shape[resolve_axis(static_cast<int64_t>(axis), rank)] = list.count();
  return reshape(list, shape);
}

}  // namespace vulkite
