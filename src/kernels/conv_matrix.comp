#version 450
// Convolution as a matrix product: rows are output pixels, K runs over a patch, and columns are
// the output channels of one group. With kAveraged a tile is one whole image, and only its mean
// is written.
#extension GL_GOOGLE_include_directive : require
#include "tier.glsl"
#include "tensor.glsl"
#include "chain.glsl"
#include "window.glsl"
#include "epilogue.glsl"

layout(push_constant) uniform Parameters {
  WINDOW_PARAMETERS
  uvec2 width_divisor;
  uvec2 height_divisor;
};

#include "fragment.glsl"
#include "patch.glsl"
#include "product.glsl"

layout(constant_id = 44) const bool kAveraged = false;
const uint kGroups = kOutputChannels / kGroupOutputChannels;
const uint kGroupQuads = kOutputQuads / kGroups;
const uint kGroupFrags = CEIL_DIV(kGroupOutputChannels, 16u) * 16u / kFragN;
const uint kColumnTiles = CEIL_DIV(kGroupQuads, kTileQuads);
const uint kSteps = CEIL_DIV(kPatchFrags, kFragsPerStep);
const uint kStepOctets = kFragsPerStep * kFragK / 8u;
const uint kStride = kStepOctets * 2u + kRowPadding;
const uint kLoads = CEIL_DIV(kTileRows * kStepOctets, kThreads);

uint group, column_tile, first_pixel, row_count;
vec4 column_total = vec4(0);

bool place_result(uint row, uint quad, out uint pixel, out uint output_quad) {
  quad += column_tile * kTileQuads;
  pixel = first_pixel + row;
  output_quad = group * kGroupQuads + quad;
  return row < row_count && quad < kGroupQuads;
}

void take_result(uint pixel, uint output_quad, vec4 result) {
  if (kAveraged) {
    column_total += result;  // kTileQuads divides kThreads, so a thread stays in one column
  } else {
    store_pixel(pixel, output_quad, result);
  }
}

void store_mean(uint image) {
  barrier();
  write_sums(THREAD * kQuadsPerSums, column_total);
  barrier();
  uint unused, output_quad;
  if (THREAD >= kTileQuads || !place_result(0, THREAD, unused, output_quad)) return;
  vec4 total = vec4(0);
  [[unroll]] for (uint other = 0; other < kThreads; other += kTileQuads) {
    total += read_sums((other + THREAD) * kQuadsPerSums);
  }
  store_pixel(image, output_quad, total / float(row_count));
}

// (row, octet) of a thread's load. Neighbouring threads read neighbouring memory.
uvec2 load_place(uint load) {
  const uint item = load * kThreads + THREAD;
  if (kPatchKind == kPlanar) return uvec2(item % kTileRows, item / kTileRows);
  return uvec2(item / kStepOctets, item % kStepOctets);
}

bool has_load(uint load) {
  return (load + 1) * kThreads <= kTileRows * kStepOctets ||
         load * kThreads + THREAD < kTileRows * kStepOctets;
}

Patch find_patch(uint load) {
  const uint row = load_place(load).x;
  Patch where = Patch(has_load(load) && row < row_count, first_pixel + row, uvec2(0));
  if (kPatchKind != kPointwise) {
    const uint x = split_off(where.start, width_divisor);
    const uint y = split_off(where.start, height_divisor);
    where.origin = window_origin(uvec2(x, y), padding);
  }
  return where;
}

void main() {
  column_tile = WORKGROUP % kColumnTiles;
  group = WORKGROUP / kColumnTiles % kGroups;
  const uint row_tile = WORKGROUP / (kColumnTiles * kGroups);
  const uint image_pixels = output_size.x * output_size.y;
  first_pixel = row_tile * (kAveraged ? image_pixels : kTileRows);
  row_count = kAveraged ? image_pixels : images * image_pixels - first_pixel;

  const uint group_start = group * kGroupFrags * kPatchFrags * kWeightFragmentQuads;
  const WeightMatrix matrix = WeightMatrix(
      first_weight_quad(0, kOutputChannels) + group_start, kGroupFrags, kPatchFrags,
      column_tile * kWaysN * kFragsN);
  Patch patches[kLoads];
  Octet fetched[kLoads];
  [[unroll]] for (uint load = 0; load < kLoads; ++load) {
    patches[load] = find_patch(load);
    fetched[load] = load_patch(patches[load], group, load_place(load).y);
  }
  fetch_weights(matrix, 0);
  clear_tile();

  [[dont_unroll]] for (uint step = 0; step < kSteps; ++step) {
    if (step > 0) barrier();
    [[unroll]] for (uint load = 0; load < kLoads; ++load) {
      const uvec2 place = load_place(load);
      if (has_load(load)) store_octet(place.x * kStride + place.y * 2, fetched[load]);
      if (kSteps > 1) {
        fetched[load] = load_patch(patches[load], group, (step + 1) * kStepOctets + place.y);
      }
    }
    barrier();
    accumulate(matrix, step, 0, kStride, kSteps > 1);
  }

  drain_tile(0);
  if (kAveraged) store_mean(row_tile);
}
