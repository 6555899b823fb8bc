#pragma once

#include <span>
#include <string_view>

#include "ops/importer.h"

namespace vulkite {

// Of the nodes that only rewrites make.
inline constexpr std::string_view kOwnDomain = "vulkite";

// How one ONNX operator is translated.
struct OpDef {
  std::string_view name;
  Routine::Body routine = nullptr;  // runs every form that `check` lets through
  int first_version = 1;
  // Translates the common forms to primitives, which are faster and can be fused, and returns the
  // first output. What it declines goes to the routine.
  Value& (*import)(Importer&) = nullptr;
  void (*check)(const OnnxNode&) = nullptr;  // declines the forms that are left to others
  bool takes_seed = false;  // as a last input, which the graph gets after those of the partition
  // Instead of a routine: the other operators that this one stands for.
  std::vector<OnnxNode> (*expand)(const OnnxNode&) = nullptr;
  bool takes_nibbles = false;
};

// Checks of the first input, for operators that the specification allows on more types.
void check_floats(const OnnxNode& node);
void check_narrow(const OnnxNode& node);  // of at most 32 bits

struct OpFamily {
  std::string_view title;  // in docs/operators.md, which leaves out a family that has none
  std::span<const OpDef> (*ops)();
  std::string_view domain;
};
std::span<const OpFamily> op_families();

// Each file of operators gives its entries.
std::span<const OpDef> activation_ops();
std::span<const OpDef> arithmetic_ops();
std::span<const OpDef> attention_ops();
std::span<const OpDef> block_quantized_ops();
std::span<const OpDef> conv_ops();
std::span<const OpDef> einsum_ops();
std::span<const OpDef> fourier_ops();
std::span<const OpDef> gemm_ops();
std::span<const OpDef> generator_ops();
std::span<const OpDef> grouped_attention_ops();
std::span<const OpDef> indexing_ops();
std::span<const OpDef> logic_ops();
std::span<const OpDef> microsoft_attention_ops();
std::span<const OpDef> microsoft_layer_ops();
std::span<const OpDef> normalization_ops();
std::span<const OpDef> own_block_ops();
std::span<const OpDef> own_cache_ops();
std::span<const OpDef> own_ops();
std::span<const OpDef> pad_ops();
std::span<const OpDef> pool_ops();
std::span<const OpDef> quantized_ops();
std::span<const OpDef> random_ops();
std::span<const OpDef> recurrent_ops();
std::span<const OpDef> reduce_ops();
std::span<const OpDef> reshape_ops();
std::span<const OpDef> resize_ops();
std::span<const OpDef> sampling_ops();
std::span<const OpDef> selection_ops();
std::span<const OpDef> slicing_ops();
std::span<const OpDef> softmax_ops();
std::span<const OpDef> transpose_ops();

}  // namespace vulkite
