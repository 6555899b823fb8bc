#version 450
// Batched products of strided matrices, into fp32 or int32. A workgroup takes a tile of 32 x 32,
// and a thread 4 x 4 of that.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"

// Whether c lists the offsets of b's rows and then of its columns: how a convolution reads patches.
layout(constant_id = 8) const bool kListedOffsets = false;
// Otherwise c may hold zero points to take from b: one for all its columns, or one for each.
layout(constant_id = 9) const bool kCentresB = false;
layout(constant_id = 10) const uint kZeroPointStride = 0;
const uint kTile = 32, kDepth = 16;

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint rows;
  uvec2 strides_a;  // along the tile, and along the sum
  uvec2 strides_b;
  uint columns;
  uint depth;
  uint rank;
  uint walk[23];
};
#include "walk.glsl"

shared uint tile_a[kDepth][kTile + 1];
shared uint tile_b[kDepth][kTile + 1];

// Neighbouring threads read along whichever axis is contiguous.
uvec2 tile_position(uint item, uvec2 strides) {
  return strides.y == 1 ? uvec2(item / kDepth, item % kDepth) : uvec2(item % kTile, item / kTile);
}

void load_tiles(uvec3 places, uvec2 corner, uint first) {
  [[dont_unroll]] for (uint item = THREAD; item < kTile * kDepth; item += kThreads) {
    const uvec2 in_a = tile_position(item, strides_a), in_b = tile_position(item, strides_b);
    const uvec2 a = in_a + uvec2(corner.x, first), b = in_b + uvec2(corner.y, first);
    uvec2 words = uvec2(0);
    if (a.x < rows && a.y < depth) {
      words.x = load_a(places.x + a.x * strides_a.x + a.y * strides_a.y).x;
    }
    if (b.x < columns && b.y < depth) {
      const uvec2 offsets =
          kListedOffsets ? uvec2(load_c(depth + b.x).x, load_c(b.y).x) : b * strides_b;
      words.y = load_b(places.y + offsets.x + offsets.y).x;
      if (kCentresB) words.y -= load_c(b.x * kZeroPointStride).x;
    }
    tile_a[in_a.y][in_a.x] = words.x;
    tile_b[in_b.y][in_b.x] = words.y;
  }
}

uvec4 multiply_add(uint a, uvec4 b, uvec4 sum) {
  if (!IS(kReal, kOutputType)) return a * b + sum;
  return floatBitsToUint(uintBitsToFloat(a) * uintBitsToFloat(b) + uintBitsToFloat(sum));
}

void main() {
  const uvec2 tiles = CEIL_DIV(uvec2(rows, columns), kTile);
  const uint matrix = WORKGROUP / tiles.y / tiles.x;
  const uvec2 corner = uvec2(WORKGROUP / tiles.y % tiles.x, WORKGROUP % tiles.y) * kTile;
  const uvec3 places = locate(matrix);
  const uvec4 own_rows = THREAD / 8 + uvec4(0, 8, 16, 24);
  const uvec4 own_columns = THREAD % 8 + uvec4(0, 8, 16, 24);

  uvec4 sums[4] = {uvec4(0), uvec4(0), uvec4(0), uvec4(0)};
  for (uint first = 0; first < depth; first += kDepth) {
    load_tiles(places, corner, first);
    barrier();
    for (uint k = 0; k < kDepth; ++k) {
      const uvec4 b = uvec4(tile_b[k][own_columns.x], tile_b[k][own_columns.y],
                            tile_b[k][own_columns.z], tile_b[k][own_columns.w]);
      [[unroll]] for (uint i = 0; i < 4; ++i) {
        sums[i] = multiply_add(tile_a[k][own_rows[i]], b, sums[i]);
      }
    }
    barrier();
  }
  [[unroll]] for (uint i = 0; i < 4; ++i) {
    [[unroll]] for (uint j = 0; j < 4; ++j) {
      const uvec2 at = corner + uvec2(own_rows[i], own_columns[j]);
      if (at.x >= rows || at.y >= columns) continue;
      output_words[(matrix * rows + at.x) * columns + at.y] = sums[i][j];
    }
  }
}
