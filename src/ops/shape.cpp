// Shape, and the operators that pick its result apart. They run on the host while planning.

#include <array>

#include "ops/op_def.h"
#include "ops/view.h"

namespace vulkite {
namespace {

Fact list_fact(std::vector<Dim> elements) {
  Shape shape{std::ssize(elements)};
  return {.shape = std::move(shape), .elements = std::move(elements)};
}

Value& list_input(Importer& importer, size_t index) {
  Value& input = importer.integers(index);
  if (input.rank() != 1 || input.type != ElementType::kInt64) {
    decline("'{}' is not an int64 list", input.name);
  }
  return input;
}

// Slice's rule for indices: negative ones count from the end, and all are clamped.
Fact slice(const std::vector<Dim>& list, int64_t start, int64_t end, int64_t step) {
  const int64_t size = std::ssize(list);
  if (size == 0) return list_fact({});
  const int64_t last = step > 0 ? size : size - 1;
  start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, last);
  end = std::clamp<int64_t>(end < 0 ? end + size : end, step > 0 ? 0 : -1, last);
  step = std::clamp(step, -size, size);
  std::vector<Dim> elements;
  for (int64_t index = start; step > 0 ? index < end : index > end; index += step) {
    elements.push_back(list[static_cast<size_t>(index)]);
  }
  return list_fact(std::move(elements));
}

Value& import_shape(Importer& importer) {
  const auto start = importer.node().attribute<int64_t>("start", 0);
  const auto end = importer.node().attribute<int64_t>("end", INT64_MAX);
  return importer.add(
      View([=](std::span<const Fact> facts) { return slice(facts[0].shape, start, end, 1); }),
      {&importer.tensor(0)}, ElementType::kInt64);
}

int64_t single(Importer& importer, const std::string& attribute, size_t index, int64_t otherwise) {
  const auto values = importer.list(attribute, index).value_or(std::vector{otherwise});
  if (values.size() != 1) decline("{} does not have one entry", attribute);
  return values[0];
}

Value& import_slice(Importer& importer) {
  Value& input = list_input(importer, 0);
  const int64_t start = single(importer, "starts", 1, 0);
  const int64_t end = single(importer, "ends", 2, 0);
  resolve_axis(single(importer, "axes", 3, 0), 1);
  const int64_t step = single(importer, "steps", 4, 1);
  if (step == 0) decline("its step is 0");
  return importer.add(View([=](std::span<const Fact> facts) {
                        return slice(elements_of(facts[0]), start, end, step);
                      }),
                      {&input});
}

Fact gather(std::span<const Fact> facts) {
  const std::vector<Dim>& list = elements_of(facts[0]);
  std::vector<Dim> elements;
  for (const Dim& index : elements_of(facts[1])) {
    elements.push_back(index.is_number() ? list[resolve_axis(index.number(), list.size())]
                                         : Dim::unknown());
  }
  return {.shape = facts[1].shape, .elements = std::move(elements)};
}

Value& import_gather(Importer& importer) {
  Value& input = list_input(importer, 0);
  resolve_axis(importer.node().attribute<int64_t>("axis", 0), 1);
  return importer.add(View(gather), {&input, &importer.integers(1)});
}

Fact concatenate(std::span<const Fact> facts) {
  std::vector<Dim> elements;
  for (const Fact& fact : facts) std::ranges::copy(elements_of(fact), std::back_inserter(elements));
  return list_fact(std::move(elements));
}

Value& import_concat(Importer& importer) {
  std::vector<Value*> inputs(importer.node().inputs.size());
  for (size_t index = 0; index < inputs.size(); ++index) {
    inputs[index] = &list_input(importer, index);
  }
  resolve_axis(importer.node().attribute<int64_t>("axis", 0), 1);
  return importer.add(View(concatenate), std::move(inputs));
}

constexpr auto kOps = std::to_array<OpDef>({
    {.name = "Concat", .first_version = 4, .import = import_concat},
    {.name = "Gather", .import = import_gather},
    {.name = "Shape", .import = import_shape},
    {.name = "Slice", .import = import_slice},
});

}  // namespace

std::span<const OpDef> shape_ops() { return kOps; }

}  // namespace vulkite
