// Operators that change a shape and leave the elements in their order.

#include <array>
#include <set>

#include "ops/op_def.h"
#include "ops/view.h"

namespace vulkite {
namespace {

template <class Rule>
Value& add_view(Importer& importer, std::vector<Value*> inputs, Rule rule) {
  return importer.add(View([rule = std::move(rule)](std::span<const Fact> facts) {
                        return Fact{.shape = rule(facts), .elements = facts[0].elements};
                      }),
                      std::move(inputs));
}

Shape reshaped(const Shape& input, const std::vector<Dim>& target, bool allow_zero) {
  const auto refuse = [&] {
    fail(ErrorCode::kInvalidArgument, "the input {} cannot be reshaped to {}", describe(input),
         describe(target));
  };
  Shape shape = target;
  std::optional<size_t> inferred;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Dim& size = shape[axis];
    if (!size.is_number()) {
      size = Dim::unknown();  // it may turn out to be 0 or -1
    } else if (size.equals(0) && !allow_zero) {
      if (axis >= input.size()) refuse();
      size = input[axis];
    } else if (size.number() < 0) {
      if (inferred || !size.equals(-1)) refuse();
      inferred = axis;
      size = 1;
    }
  }
  const Dim total = product(input);
  if (inferred) {
    const Dim rest = product(shape);
    if (rest.equals(0)) refuse();
    shape[*inferred] =
        total.is_number() && rest.is_number() ? total.number() / rest.number() : Dim::unknown();
  }
  if (product(shape).differs(total)) refuse();
  return shape;
}

Value& import_reshape(Importer& importer) {
  const bool allow_zero = importer.node().attribute<int64_t>("allowzero", 0) != 0;
  Value& target = importer.integers(1);
  if (target.rank() != 1) decline("its shape is not a list");
  return add_view(importer, {&importer.any(0), &target}, [=](std::span<const Fact> facts) {
    return reshaped(facts[0].shape, elements_of(facts[1]), allow_zero);
  });
}

Value& import_flatten(Importer& importer) {
  Value& input = importer.tensor(0);
  const auto axis = importer.node().attribute<int64_t>("axis", 1);
  const size_t split =
      std::cmp_equal(axis, input.rank()) ? input.rank() : resolve_axis(axis, input.rank());
  return add_view(importer, {&input}, [=](std::span<const Fact> facts) {
    const std::span sizes(facts[0].shape);
    return Shape{product(sizes.first(split)), product(sizes.subspan(split))};
  });
}

std::set<size_t> resolve_axes(const std::vector<int64_t>& axes, size_t rank) {
  std::set<size_t> resolved;
  for (const int64_t axis : axes) resolved.insert(resolve_axis(axis, rank));
  return resolved;
}

// With no axes the rank depends on the sizes, so the model must give them all.
std::set<size_t> axes_of_size_one(const OnnxValue& value) {
  if (!value.shape || std::ranges::count(*value.shape, -1) > 0) {
    decline("it names no axes, and the sizes of '{}' vary", value.name);
  }
  std::set<size_t> axes;
  for (size_t axis = 0; axis < value.shape->size(); ++axis) {
    if ((*value.shape)[axis] == 1) axes.insert(axis);
  }
  return axes;
}

Value& import_squeeze(Importer& importer) {
  Value& input = importer.any(0);
  const auto named = importer.list("axes", 1).value_or(std::vector<int64_t>{});
  const auto axes = named.empty() ? axes_of_size_one(importer.node().inputs[0])
                                  : resolve_axes(named, input.rank());
  return add_view(importer, {&input}, [=](std::span<const Fact> facts) {
    const Shape& sizes = facts[0].shape;
    Shape shape;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (!axes.contains(axis)) {
        shape.push_back(sizes[axis]);
      } else if (sizes[axis].differs(1)) {
        fail(ErrorCode::kInvalidArgument, "axis {} of the input {} is not 1", axis,
             describe(sizes));
      }
    }
    return shape;
  });
}

Value& import_unsqueeze(Importer& importer) {
  Value& input = importer.any(0);
  const auto named = importer.list("axes", 1).value_or(std::vector<int64_t>{});
  const auto axes = resolve_axes(named, input.rank() + named.size());
  if (axes.size() != named.size()) decline("it names an axis twice");
  return add_view(importer, {&input}, [=](std::span<const Fact> facts) {
    Shape shape = facts[0].shape;
    for (const size_t axis : axes) shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), 1);
    return shape;
  });
}

constexpr auto kOps = std::to_array<OpDef>({
    {.name = "Flatten", .import = import_flatten},
    {.name = "Reshape", .first_version = 5, .import = import_reshape, .takes_any_integers = true},
    {.name = "Squeeze", .import = import_squeeze},
    {.name = "Unsqueeze", .import = import_unsqueeze},
});

}  // namespace

std::span<const OpDef> reshape_ops() { return kOps; }

}  // namespace vulkite
