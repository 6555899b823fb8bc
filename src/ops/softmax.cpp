#include <array>

#include "ops/op_def.h"
#include "ops/reduce.h"

namespace vulkite {
namespace {

struct Softmax : Primitive {
  explicit Softmax(AxisRange range) : axes(range) {}

  Fact infer(std::span<const Fact> inputs) const override { return inputs[0]; }

  Layouts choose_layouts(const Node& /*node*/) override { return {.inputs = {Layout::kRowMajor}}; }

  Tensor lower(const Lowering& lowering) const override {
    Tensor output = lowering.add_output();
    add_softmax(lowering.program, axes.view(output.shape), lowering.inputs[0], output);
    return output;
  }

  AxisRange axes;
};

Value& import_softmax(Importer& importer) {
  Value& input = importer.tensor(0);
  // Before opset 13 it spans every axis from `axis` on.
  const bool one_axis = importer.node().since_version >= 13;
  const size_t axis =
      resolve_axis(importer.node().attribute<int64_t>("axis", one_axis ? -1 : 1), input.rank());
  return importer.add(Softmax({axis, one_axis ? axis + 1 : input.rank()}), {&input});
}

constexpr auto kOps = std::to_array<OpDef>({{.name = "Softmax", .import = import_softmax}});

}  // namespace

std::span<const OpDef> softmax_ops() { return kOps; }

}  // namespace vulkite
