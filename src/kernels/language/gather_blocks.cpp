#include "kernels/language/gather_blocks.h"

#include "kernels/array/launch.h"
#include "kernels/array/map.h"
#include "kernels/language/projection.h"

namespace vulkite {
namespace {

constexpr uint32_t kGatherBlocksSpirv[] = {
#include "gather_blocks.spv.inc"
};
constexpr Shader kGatherBlocksShader{.name = "gather_blocks", .spirv = kGatherBlocksSpirv};

// The table's rows along `axis` are those from `first_row`, of `all_rows`.
Array gather_bound_blocks(const BlockTable& table, size_t axis, const Array& indices,
                          int64_t first_row, int64_t all_rows) {
  const Sizes& shape = table.shape;
  Launch launch(*indices.program, kGatherBlocksShader, table.scales.type,
                spliced(shape, axis, 1, indices.shape));
  launch.read({dense(indices), dense(table.scales), dense(table.codes)});
  if (table.zero_points) launch.dispatch.bindings.push_back(to_tensor(*table.zero_points).region);
  const int64_t sign_bit = table.is_signed ? int64_t{1} << (table.bits - 1) : 0;
  launch.dispatch.add_parameters({indices.count(), all_rows, first_row, shape[axis],
                                  count_between(shape, axis + 1), shape[table.block_axis],
                                  count_between(shape, table.block_axis + 1), table.block,
                                  table.zero_points ? table.zero_blocks : 0, table.bits, sign_bit,
                                  table.usual_zero + sign_bit});
  return launch.for_each_element(4);
}

}  // namespace

Array gather_blocks(const BlockTable& table, size_t axis, const Array& indices) {
  const int64_t rows = table.shape[axis];
  // Only whole bytes can be cut apart.
  const bool cuts = axis == 0 && table.block_axis > 0 && rows > 0 &&
                    table.codes.count() % rows == 0 &&
                    (!table.zero_points || table.zero_points->count() % rows == 0);
  const int64_t most = cuts ? rows_that_fit(table.codes, rows) : rows;
  if (most == rows) return gather_bound_blocks(table, axis, indices, 0, rows);

  Array sum = 0;
  for (int64_t first = 0; first < rows; first += most) {
    BlockTable piece = table;
    const int64_t count = piece.shape[0] = std::min(most, rows - first);
    piece.codes = piece_of_rows(table.codes, rows, first, count);
    piece.scales = piece_of_rows(table.scales, rows, first, count);
    if (table.zero_points)
      piece.zero_points = piece_of_rows(*table.zero_points, rows, first, count);
    sum = sum + gather_bound_blocks(piece, 0, indices, first, rows);
  }
  return sum;
}

}  // namespace vulkite
