// Products with constant weights, as convolutions with no spatial axes.

#include <array>

#include "ops/conv.h"
#include "ops/elementwise.h"
#include "ops/transpose.h"

namespace vulkite {
namespace {

Value& add_product(Importer& importer, Value& input, bool outputs_first) {
  const auto weights = importer.constant(1);
  if (weights.shape.size() != 2 || input.rank() != 2) decline("its inputs are not both matrices");
  ConvStage stage;
  stage.shape.output_channels = weights.shape[outputs_first ? 0 : 1];
  stage.shape.input_channels = weights.shape[outputs_first ? 1 : 0];
  stage.set_weights(weights, !outputs_first);
  return importer.add(Conv(std::move(stage)), {&input});
}

Value& scaled(Importer& importer, Value& value, float factor) {
  return factor == 1 ? value : add_step(importer, value, {.op = Step::Op::kMultiply, .a = factor});
}

// Rewrites fold the factors and the usual C, one entry a column, into the weights.
Value& import_gemm(Importer& importer) {
  const OnnxNode& node = importer.node();
  Value* input = &importer.tensor(0, 2);
  if (node.attribute<int64_t>("transA", 0) != 0) input = &importer.add(Transpose({1, 0}), {input});
  Value& product = scaled(
      importer, add_product(importer, *input, node.attribute<int64_t>("transB", 0) != 0),
      node.attribute("alpha", 1.0F));
  const float beta = node.attribute("beta", 1.0F);
  if (!node.has_input(2) || beta == 0) return product;

  const auto c = importer.constant(2);
  std::vector<float> addend(c.size());
  for (size_t index = 0; index < c.size(); ++index) addend[index] = beta * c.real(index);
  Value& sum = add_binary(importer, Step::Op::kAdd, product,
                          importer.add_constant(std::move(addend), {c.shape.begin(), c.shape.end()}));
  if (sum.rank() != 2 || sum.fact.shape[0].differs(product.fact.shape[0]) ||
      sum.fact.shape[1].differs(product.fact.shape[1])) {
    decline("its C is larger than the product");
  }
  return sum;
}

Value& import_matmul(Importer& importer) { return add_product(importer, importer.tensor(0), false); }

constexpr auto kOps = std::to_array<OpDef>({
    {.name = "Gemm", .first_version = 7, .import = import_gemm},
    {.name = "MatMul", .import = import_matmul},
});

}  // namespace

std::span<const OpDef> gemm_ops() { return kOps; }

}  // namespace vulkite
