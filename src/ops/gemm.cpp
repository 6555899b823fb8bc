// Matrix products. Those with constant weights become convolutions with no spatial axes.

#include <array>

#include "kernels/array/matmul.h"
#include "ops/elementwise.h"
#include "ops/linear.h"
#include "ops/op_def.h"
#include "ops/transpose.h"
#include "ops/view.h"

namespace vulkite {
namespace {

ConvStage read_product(const Importer& importer, bool outputs_first) {
  const auto weights = importer.constant(1);
  if (weights.shape.size() != 2) decline("its weights are not a matrix");
  ConvStage stage;
  stage.shape.output_channels = weights.shape[outputs_first ? 0 : 1];
  stage.shape.input_channels = weights.shape[outputs_first ? 1 : 0];
  stage.set_weights(weights, !outputs_first);
  return stage;
}

Value& scaled(Importer& importer, Value& value, float factor) {
  return factor == 1 ? value : add_step(importer, value, {.op = Step::Op::kMultiply, .a = factor});
}

// Rewrites fold the factors and the usual C, one entry a column, into the weights.
Value& import_gemm(Importer& importer) {
  const OnnxNode& node = importer.node();
  Value* input = &importer.tensor(0, 2);
  if (input->rank() != 2) decline("its input is not a matrix");
  if (node.attribute<int64_t>("transA", 0) != 0) input = &importer.add(Transpose({1, 0}), {input});
  Value& product =
      scaled(importer,
             importer.add(Conv(read_product(importer, node.attribute<int64_t>("transB", 0) != 0)),
                          {input}),
             node.attribute("alpha", 1.0F));
  const float beta = node.attribute("beta", 1.0F);
  if (!node.has_input(2) || beta == 0) return product;

  const auto c = importer.constant(2);
  std::vector<float> addend(c.size());
  for (size_t index = 0; index < c.size(); ++index) addend[index] = beta * c.real(index);
  Value& sum =
      add_binary(importer, Step::Op::kAdd, product,
                 importer.add_constant(std::move(addend), {c.shape.begin(), c.shape.end()}));
  if (sum.rank() != 2 || sum.fact.shape[0].differs(product.fact.shape[0]) ||
      sum.fact.shape[1].differs(product.fact.shape[1])) {
    decline("its C is larger than the product");
  }
  return sum;
}

Fact as_rows(std::span<const Fact> facts) {
  const std::span sizes(facts[0].shape);
  return {.shape = {product(sizes.first(sizes.size() - 1)), sizes.back()}};
}

// Gives the rows of the first input the leading axes of the second.
Fact with_leading_axes(std::span<const Fact> facts) {
  Shape shape = facts[1].shape;
  shape.back() = facts[0].shape.back();
  return {.shape = std::move(shape)};
}

Value& import_matmul(Importer& importer) {
  Value& input = importer.tensor(0);
  if (input.rank() == 0) decline("its input is a scalar");
  ConvStage stage = read_product(importer, false);
  if (input.rank() == 2) return importer.add(Conv(std::move(stage)), {&input});
  if (stage.shape.input_channels % kChannelAlignment == 0 &&
      stage.shape.output_channels % kChannelAlignment == 0) {
    return importer.add(Linear(std::move(stage)), {&input});
  }
  Value& rows = importer.add(Conv(std::move(stage)), {&importer.add(View(as_rows), {&input})});
  return importer.add(View(with_leading_axes), {&rows, &input});
}

Arrays gemm(const Call& call) {
  const auto operand = [&](size_t index, const char* transposed) {
    require_shape(call[index], {-1, -1}, "an operand");
    return call.flag(transposed) ? transpose(call[index], {1, 0}) : call[index];
  };
  const auto times = [](const Array& x, float factor) { return factor == 1 ? x : x * factor; };
  const Array product =
      times(matmul(operand(0, "transA"), operand(1, "transB")), call.real("alpha", 1));
  const float beta = call.real("beta", 1);
  if (!call.has(2) || beta == 0) return {product};
  return {product + broadcast_to(times(call[2], beta), product.shape)};
}

Arrays multiply_matrices(const Call& call) {
  return {matmul(call[0], call[1], call.output_type())};
}

constexpr auto kGemmOps = std::to_array<OpDef>({
    {"Gemm", gemm, 7, import_gemm, check_floats},
    {"MatMul", multiply_matrices, 1, import_matmul, check_narrow},
});

}  // namespace

std::span<const OpDef> gemm_ops() { return kGemmOps; }

}  // namespace vulkite
