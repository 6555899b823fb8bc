#pragma once

#include <span>
#include <string_view>

#include "ops/importer.h"

namespace vulkite {

// How one ONNX operator is translated.
struct OpDef {
  std::string_view name;
  int first_version = 1;  // the forms that have been checked against the specification
  int last_version = 25;
  Value& (*import)(Importer&) = nullptr;  // returns the node's first output
  // Other operators take only integers that come from shapes: a plan is made for each value.
  bool takes_any_integers = false;
};

// Each file of operators gives its entries.
std::span<const OpDef> activation_ops();
std::span<const OpDef> arithmetic_ops();
std::span<const OpDef> conv_ops();
std::span<const OpDef> gemm_ops();
std::span<const OpDef> pad_ops();
std::span<const OpDef> pool_ops();
std::span<const OpDef> reduce_ops();
std::span<const OpDef> reshape_ops();
std::span<const OpDef> shape_ops();
std::span<const OpDef> softmax_ops();
std::span<const OpDef> transpose_ops();

}  // namespace vulkite
