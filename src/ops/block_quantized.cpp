// The operators of com.microsoft whose weights are quantised in blocks.

#include "ops/block_quantized.h"

#include <array>

#include "base/arithmetic.h"
#include "kernels/language/gather_blocks.h"
#include "kernels/language/projection.h"
#include "ops/normalization.h"
#include "ops/op_def.h"

namespace vulkite {
namespace {

void check_blocks(const OnnxNode& node, int64_t usual_block) {
  const auto bits = node.attribute<int64_t>("bits", 4);
  if (bits != 2 && bits != 4 && bits != 8) decline("its codes have {} bits", bits);
  const auto block = node.attribute("block_size", usual_block);
  if (block < 16 || block > INT32_MAX || !std::has_single_bit(static_cast<uint64_t>(block))) {
    decline("its blocks have {} codes", block);
  }
}

void check_matmul_nbits(const OnnxNode& node) {
  check_blocks(node, 0);
  if (node.has_input(ProjectionInput::kGroups)) decline("it has a g_idx");
  if (node.attribute<int64_t>("weight_prepacked", 0) != 0) {
    decline("its weights are packed for another provider");
  }
  for (const char* name : {"K", "N"}) {
    const auto size = node.attribute<int64_t>(name, 0);
    if (size < 1 || size > INT32_MAX) decline("its {} is {}", name, size);
  }
}

void require_count(const Array& x, int64_t count, std::string_view what) {
  require(x.count() == count, "it has {} {}, not {}", x.count(), what, count);
}

WeightRows read_weight_rows(const Call& call) {
  WeightRows weights{.rows = call.integer("N", 0),
                     .depth = call.integer("K", 0),
                     .bits = call.integer("bits", 4),
                     .block = call.integer("block_size", 0),
                     .codes = call[ProjectionInput::kCodes]};
  if (weights.bits == WeightRows::kHalfBits) {
    weights.type = weights.codes.type;
    return weights;
  }
  const Array& scales = weights.scales.emplace(call[ProjectionInput::kScales]);
  weights.type = scales.type;
  require_count(weights.codes, weights.rows * weights.row_bytes(), "bytes of weights");
  require_count(scales, weights.rows * weights.blocks(), "scales");
  if (call.has(ProjectionInput::kZeroPoints)) {
    const Array& zeros = call[ProjectionInput::kZeroPoints];
    const bool is_real = is_float(zeros.type);
    require_count(zeros, is_real ? scales.count() : weights.rows * weights.packed_zero_bytes(),
                  "elements of zero points");
    weights.zero_points = is_real ? cast(zeros, weights.type) : zeros;
  }
  return weights;
}

// Empty weights stand for zeros.
Array omitted_projection(const Call& call) {
  const Sizes shape = spliced(call[0].shape, call[0].rank() - 1, 1, {call.integer("N", 0)});
  return filled(call.program, call.output_type(), shape, call.input_or(ProjectionInput::kBias, 0));
}

Arrays matmul_nbits(const Call& call) {
  Array x = call[0];
  require(x.size(-1) == call.integer("K", 0), "its input has rows of {}, and its weights take {}",
          x.size(-1), call.integer("K", 0));
  if (call[ProjectionInput::kCodes].count() == 0) return {omitted_projection(call)};
  Projection projection{.weights = read_weight_rows(call),
                        .epsilon = call.real("epsilon", 0),
                        .output_type = call.output_type()};
  if (call.has(ProjectionInput::kBias)) {
    projection.bias = call[ProjectionInput::kBias];
    require_count(call[ProjectionInput::kBias], projection.weights.rows, "biases");
  }
  if (call.has(ProjectionInput::kResidual)) projection.residual = call[ProjectionInput::kResidual];
  if (call.node.attributes.contains("gate")) {
    projection.gate = gate_chain(call.node.attribute("gate", std::string()), call.node);
  }
  if (call.has(ProjectionInput::kGain)) {
    const LayerNorm norm{.first_axis = x.axis(-1),
                         .epsilon = projection.epsilon,
                         .centres = false,
                         .gain = call[ProjectionInput::kGain],
                         .output_type = projection.weights.type};
    if (can_normalize(x, projection.weights)) {
      projection.gain = norm.gain;
    } else {
      x = layer_norm(x, norm)[0];
    }
  }
  return {project(x, projection)};
}

void check_gather_blocks(const OnnxNode& node) {
  check_blocks(node, 128);
  if (!is_nibble(node.inputs[0].type)) return;
  if (!node.inputs[0].constant || (node.has_input(3) && !node.inputs[3].constant)) {
    decline("its 4-bit table is not a constant");
  }
}

// The engine has no 4-bit type, so such a table goes on as bytes, and its shape as an attribute.
std::vector<OnnxNode> expand_gather_blocks(const OnnxNode& node) {
  OnnxNode gather = node;
  gather.domain = kOwnDomain;
  gather.op_type = "GatherBlocks";
  if (is_nibble(node.inputs[0].type)) {
    gather.attributes["nibbles"] = node.inputs[0].shape.value_or(Sizes{});
    gather.attributes["signed"] = int64_t{node.inputs[0].type == ElementType::kInt4 ? 1 : 0};
  }
  for (OnnxValue& input : gather.inputs) {
    if (!is_nibble(input.type) || !input.constant) continue;
    input.type = ElementType::kUint8;
    input.shape = {std::ssize(*input.constant)};
  }
  return {gather};
}

Arrays gather_block_quantized(const Call& call) {
  const bool nibbles = call.node.attributes.contains("nibbles");
  BlockTable table{.shape = call.node.attribute("nibbles", call[0].shape),
                   .block = call.integer("block_size", 128),
                   .bits = nibbles ? 4 : call.integer("bits", 4),
                   .is_signed = call.flag("signed"),
                   .codes = call[0],
                   .scales = call[2]};
  const size_t axis = resolve_axis(call.integer("gather_axis", 0), table.shape.size());
  table.block_axis = resolve_axis(call.integer("quantize_axis", 1), table.shape.size());
  const int64_t per_byte = 8 / table.bits;
  if (!nibbles) {
    require(axis == 0 && table.block_axis > 0 && table.block_axis + 1 == table.shape.size(),
            "a table of bytes is gathered along its first axis, and quantised along its last");
    table.shape.back() *= per_byte;
    table.usual_zero = int64_t{1} << (table.bits - 1);
  }
  const int64_t blocks = ceil_div(table.shape[table.block_axis], table.block);
  const auto with_blocks = [&](int64_t count) {
    return spliced(table.shape, table.block_axis, 1, {count});
  };
  require_shape(table.scales, with_blocks(blocks), "its array of scales");
  if (call.has(3)) {
    table.zero_points = call[3];
    table.zero_blocks = nibbles ? blocks : round_up(blocks, per_byte);
    require_count(call[3], ceil_div(element_count(with_blocks(table.zero_blocks)), per_byte),
                  "bytes of zero points");
  }
  return {gather_blocks(table, axis, call[1])};
}

constexpr auto kBlockQuantizedOps = std::to_array<OpDef>({
    {.name = "GatherBlockQuantized",
     .check = check_gather_blocks,
     .expand = expand_gather_blocks,
     .takes_nibbles = true},
    {.name = "MatMulNBits", .routine = matmul_nbits, .check = check_matmul_nbits},
});

constexpr auto kOwnBlockOps = std::to_array<OpDef>({
    {"GatherBlocks", gather_block_quantized},
    {"Projection", matmul_nbits},
});

}  // namespace

std::span<const OpDef> block_quantized_ops() { return kBlockQuantizedOps; }
std::span<const OpDef> own_block_ops() { return kOwnBlockOps; }

}  // namespace vulkite
