#pragma once
// The products of a language model: tokens times rows of weights that are read as they are stored.

#include "kernels/array/array.h"
#include "kernels/chain.h"

namespace vulkite {

// Rows of codes in blocks, laid out as MatMulNBits has them, or rows of halves.
struct WeightRows {
  static constexpr int64_t kHalfBits = 16;

  int64_t blocks() const { return (depth + block - 1) / block; }
  int64_t row_bytes() const { return blocks() * block * bits / 8; }
  int64_t packed_zero_bytes() const { return (blocks() * bits + 7) / 8; }  // of one row

  int64_t rows = 0;
  int64_t depth = 0;
  int64_t bits = 0;
  int64_t block = 0;  // a power of two; for halves 8, which then divides the depth
  ElementType type = ElementType::kFloat32;  // of the scales, the bias and a prompt's operands
  Array codes;
  std::optional<Array> scales;
  std::optional<Array> zero_points;  // packed like the codes, or like the scales
};

// gate(rms_norm(x) @ weights' + bias) + residual
struct Projection {
  WeightRows weights;
  std::optional<Array> gain;  // only if can_normalize()
  float epsilon = 0;
  std::optional<Array> bias;
  std::optional<Chain> gate;  // activates the first half of the columns, which scales the second
  std::optional<Array> residual;
  ElementType output_type = ElementType::kFloat32;
};

bool can_normalize(const Array& x, const WeightRows& weights);

// One dispatch, unless a size is irregular or the weights are too large to bind.
Array project(const Array& x, const Projection& projection);

// Some of the rows of an array that has `rows` of them. `first` is a multiple of kPieceRows, which
// keeps a binding aligned even if a row has 2 bits.
inline constexpr int64_t kPieceRows = 1024;
Array piece_of_rows(const Array& x, int64_t rows, int64_t first, int64_t count);
// How many of those rows a kernel can bind.
int64_t rows_that_fit(const Array& x, int64_t rows);

}  // namespace vulkite
