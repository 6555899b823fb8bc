#include "kernels/pool.h"

#include <array>

#include "ops/op_def.h"
#include "ops/primitive.h"
#include "ops/sliding.h"

namespace vulkite {
namespace {

struct Pool : Primitive {
  Fact infer(std::span<const Fact> inputs) const override {
    const Shape& input = inputs[0].shape;
    return {.shape = sliding.output_shape(shape, input, input.size() > 1 ? input[1] : 0)};
  }

  Layouts choose_layouts(const Node& /*node*/) override {
    return {.output = Layout::kChannelsLast, .inputs = {Layout::kChannelsLast}};
  }

  Tensor lower(const Lowering& lowering) const override {
    const Tensor& input = lowering.inputs[0];
    WindowShape sized = shape;
    sized.input_channels = sized.output_channels = input.shape[1];
    Tensor output = lowering.add_output();
    add_pool(lowering.program, pooling, sized, sliding.extent(shape, input.shape), input, output);
    return output;
  }

  Pooling pooling = Pooling::kMax;
  WindowShape shape;
  Sliding sliding;
};

Value& add_pool_node(Importer& importer, Pooling pooling) {
  const auto kernel = importer.node().attribute("kernel_shape", std::vector<int64_t>{});
  Pool pool;
  pool.pooling = pooling;
  pool.sliding = Sliding::import(importer.node(), kernel, pool.shape);
  pool.sliding.first_may_overhang = true;
  const Sliding& sliding = pool.sliding;
  if (std::max(sliding.before.y, sliding.after.y) >= pool.shape.kernel.y ||
      std::max(sliding.before.x, sliding.after.x) >= pool.shape.kernel.x) {
    decline("a pad is as large as its window");
  }
  if (sliding.padding != Sliding::Padding::kExplicit && pool.shape.dilation.area() > 1) {
    decline("runtimes disagree on dilation with SAME padding");
  }
  return importer.add(std::move(pool), {&importer.tensor(0, 2 + kernel.size())});
}

Value& import_max_pool(Importer& importer) { return add_pool_node(importer, Pooling::kMax); }

Value& import_average_pool(Importer& importer) {
  const bool counts_padding = importer.node().attribute<int64_t>("count_include_pad", 0) != 0;
  return add_pool_node(importer, counts_padding ? Pooling::kAverageWithPadding : Pooling::kAverage);
}

constexpr auto kOps = std::to_array<OpDef>({
    {.name = "AveragePool", .first_version = 7, .import = import_average_pool},
    {.name = "MaxPool", .import = import_max_pool},
});

}  // namespace

std::span<const OpDef> pool_ops() { return kOps; }

}  // namespace vulkite
