#version 450
// expand (a convolution) -> filter (depthwise) -> project (1x1), for one tile of output pixels.
// The wide hidden tensor exists only in `scratch`, kChunk channels at a time. Without kProjects
// the filter's result is the output, and workgroups share out the chunks too.
//
// window.glsl describes the expansion, but output_size and kOutputChannels are those of the output.
#extension GL_GOOGLE_include_directive : require
#include "tier.glsl"
#include "tensor.glsl"
#include "chain.glsl"
#include "window.glsl"
#include "epilogue.glsl"

layout(push_constant) uniform Parameters {
  WINDOW_PARAMETERS
  uvec2 hidden_size;
  uvec2 filter_padding;
  uvec2 tiles_x_divisor;
  uvec2 tiles_y_divisor;
};

#include "fragment.glsl"
#include "patch.glsl"
#include "product.glsl"

CHAIN(after_expand, 44)
CHAIN(after_filter, 62)
layout(constant_id = 80) const uint kHiddenChannels = 16;
layout(constant_id = 81) const uint kFilterHeight = 3;
layout(constant_id = 82) const uint kFilterWidth = 3;
layout(constant_id = 83) const uint kFilterStride = 1;
layout(constant_id = 84) const uint kFilterStart = 0;   // of the packed weights, in 16 bytes
layout(constant_id = 85) const uint kProjectStart = 0;
layout(constant_id = 86) const bool kProjects = true;
layout(constant_id = 87) const uint kTileHeight = 4;
layout(constant_id = 88) const uint kTileWidth = 4;
layout(constant_id = 89) const uint kStripHeight = 1;   // the outputs that a thread filters at once
layout(constant_id = 90) const uint kStripWidth = 1;
layout(constant_id = 91) const uint kChunk = 16;
layout(constant_id = 92) const uint kExpandWaysN = 1;
// Loads weights a stage early. It costs registers, so it pays when workgroups are few.
layout(constant_id = 93) const bool kPrefetch = false;

const uint kHiddenQuads = BIAS_QUADS(kHiddenChannels);
const uint kChunkQuads = kChunk / 4u;
const uint kChunks = CEIL_DIV(kHiddenQuads, kChunkQuads);
const uint kFilterTaps = kFilterHeight * kFilterWidth;

// The halo is the tile of hidden pixels that the output tile's filters cover.
const uint kHaloHeight = (kTileHeight - 1u) * kFilterStride + kFilterHeight;
const uint kHaloWidth = (kTileWidth - 1u) * kFilterStride + kFilterWidth;
const uint kHaloFrags = CEIL_DIV(kHaloHeight * kHaloWidth, kFragM);
const uint kHaloRows = kHaloFrags * kFragM;

// The four parts of `scratch`.
const uint kPatchStride = kPatchFrags * kFragK / 4u + kRowPadding;
const uint kChunkStride = kChunkQuads + kRowPadding;
const uint kPatches = 0;
const uint kInImage = kPatches + kHaloRows * kPatchStride;
const uint kHidden = kInImage + kHaloRows / 4u;
const uint kFiltered = kHidden + kHaloRows * kChunkStride;

const uint kExpandWaysM = kTeams / kExpandWaysN;
const uint kExpandFragsN = kChunk / kFragN / kExpandWaysN;

uint image;
uvec2 tile_origin;
Weights expand_weights[kPatchFrags][kExpandFragsN];
Sums expand_bias[kExpandFragsN];
Quad filter_weights[kFilterTaps];
vec4 filter_bias;

bool find_hidden_pixel(uint row, out uvec2 position) {
  position =
      tile_origin * kFilterStride - filter_padding + uvec2(row % kHaloWidth, row / kHaloWidth);
  return inside(position, hidden_size) && row < kHaloHeight * kHaloWidth;
}

void load_patches() {
  // A thread takes a whole planar patch, so that the offsets of its taps are constants.
  const uint octets = kPatchFrags * kFragK / 8;
  const uint thread_octets = kPatchKind == kPlanar ? octets : 1;
  const uint row_items = octets / thread_octets;
  [[unroll]] for (uint first = 0; first < kHaloRows * row_items; first += kThreads) {
    const uint row = (first + THREAD) / row_items;
    const uint first_octet = (first + THREAD) % row_items;
    uvec2 position;
    const bool exists = find_hidden_pixel(row, position);
    const Patch where =
        Patch(exists, kPatchKind == kPointwise ? pixel_index(image, position, hidden_size) : image,
              window_origin(position, padding));
    [[unroll]] for (uint octet = 0; octet < thread_octets; ++octet) {
      const Octet value = load_patch(where, 0, first_octet + octet);
      if (first + kThreads <= kHaloRows * row_items || row < kHaloRows) {
        store_octet(kPatches + row * kPatchStride + (first_octet + octet) * 2, value);
      }
    }
  }
}

// The filter pads with zeros, not with what the expansion makes of zeros; these factors do that.
void mark_pixels_in_image() {
  [[unroll]] for (uint first = 0; first < kHaloRows / 4; first += kThreads) {
    const uint quad = first + THREAD;
    if (quad >= kHaloRows / 4) break;
    vec4 factors;
    [[unroll]] for (uint lane = 0; lane < 4; ++lane) {
      uvec2 unused;
      factors[lane] = float(find_hidden_pixel(quad * 4 + lane, unused));
    }
    scratch[kInImage + quad] = pack_quad(factors);
  }
}

void fetch_expand_weights(uint chunk) {
  const WeightMatrix matrix = WeightMatrix(
      first_weight_quad(0, kHiddenChannels), kHiddenQuads * 4 / kFragN, kPatchFrags,
      chunk * kChunk / kFragN + TEAM % kExpandWaysN * kExpandFragsN);
  [[unroll]] for (uint n = 0; n < kExpandFragsN; ++n) {
    expand_bias[n] = load_bias(min(matrix.first_n_frag + n, matrix.n_frags - 1) * kFragN / 4);
    [[unroll]] for (uint k = 0; k < kPatchFrags; ++k) {
      expand_weights[k][n] = load_weights(matrix, n, k);
    }
  }
}

void expand() {
  [[unroll]] for (uint first = 0; first < kHaloFrags; first += kExpandWaysM) {
    const uint row = (first + (kExpandWaysM == 1 ? 0 : TEAM / kExpandWaysN)) * kFragM;
    if (first + kExpandWaysM > kHaloFrags && row >= kHaloRows) break;
    Sums sums[kExpandFragsN];
    [[unroll]] for (uint k = 0; k < kPatchFrags; ++k) {
      const Activations a =
          load_activations(kPatches + row * kPatchStride + k * kFragK / 4, kPatchStride);
      [[unroll]] for (uint n = 0; n < kExpandFragsN; ++n) {
        sums[n] = multiply_add(a, expand_weights[k][n], k == 0 ? expand_bias[n] : sums[n]);
      }
    }
    const RowScales in_image = load_row_scales(kInImage + row / 4);
    [[unroll]] for (uint n = 0; n < kExpandFragsN; ++n) {
      const uint quad = (TEAM % kExpandWaysN * kExpandFragsN + n) * kFragN / 4;
      const uint place = kHidden + row * kChunkStride + quad;
      STORE_SCALED(after_expand, sums[n], in_image, place, kChunkStride)
    }
  }
}

void fetch_filter_weights(uint chunk) {
  const uint quad = min(chunk * kChunkQuads + THREAD % kChunkQuads, kHiddenQuads - 1);
  const uint first_tap = first_weight_quad(kFilterStart, kHiddenChannels) + quad;
  filter_bias = weights_floats[kFilterStart + quad];
  [[unroll]] for (uint tap = 0; tap < kFilterTaps; ++tap) {
    filter_weights[tap] = weights_packed[first_tap + tap * kHiddenQuads];
  }
}

// Each hidden pixel is read once, and added to every output of the strip that it reaches.
void filter_strip(uint chunk, uvec2 corner) {
  const uint quad = THREAD % kChunkQuads;
  const uint output_quad = chunk * kChunkQuads + quad;
  const uint start =
      kHidden + (corner.y * kHaloWidth + corner.x) * kFilterStride * kChunkStride + quad;
  vec4 sums[kStripHeight * kStripWidth];
  [[unroll]] for (uint out_pixel = 0; out_pixel < kStripHeight * kStripWidth; ++out_pixel) {
    sums[out_pixel] = filter_bias;
  }
  [[unroll]] for (uint y = 0; y < (kStripHeight - 1) * kFilterStride + kFilterHeight; ++y) {
    [[unroll]] for (uint x = 0; x < (kStripWidth - 1) * kFilterStride + kFilterWidth; ++x) {
      const vec4 value = unpack_quad(scratch[start + (y * kHaloWidth + x) * kChunkStride]);
      [[unroll]] for (uint out_pixel = 0; out_pixel < kStripHeight * kStripWidth; ++out_pixel) {
        const uvec2 tap =
            uvec2(x, y) - uvec2(out_pixel % kStripWidth, out_pixel / kStripWidth) * kFilterStride;
        if (tap.x < kFilterWidth && tap.y < kFilterHeight) {
          sums[out_pixel] += value * unpack_quad(filter_weights[tap.y * kFilterWidth + tap.x]);
        }
      }
    }
  }
  [[unroll]] for (uint out_pixel = 0; out_pixel < kStripHeight * kStripWidth; ++out_pixel) {
    const uvec2 position = corner + uvec2(out_pixel % kStripWidth, out_pixel / kStripWidth);
    Quad result = FINISH_QUAD(after_filter, sums[out_pixel]);
    // An infinite input makes NaNs of the channels that pad, whose weights are zero.
    if (kProjects && kHiddenChannels % 16 != 0) {
      result = pack_quad(zero_from(unpack_quad(result), output_quad * 4, kHiddenChannels));
    }
    if (kProjects) {
      scratch[kFiltered + (position.y * kTileWidth + position.x) * kChunkStride + quad] = result;
    } else if (inside(tile_origin + position, output_size) && output_quad < kOutputQuads) {
      store_pixel(pixel_index(image, tile_origin + position, output_size), output_quad,
                  unpack_quad(result));
    }
  }
}

void filter_chunk(uint chunk) {
  const uint strips_x = kTileWidth / kStripWidth;
  const uint strips = strips_x * (kTileHeight / kStripHeight);
  const uint ways = kThreads / kChunkQuads;
  if (kThreads % kChunkQuads != 0 && THREAD >= ways * kChunkQuads) return;
  [[dont_unroll]] for (uint first = 0; first < strips; first += ways) {
    const uint strip = first + THREAD / kChunkQuads;
    if (strips % ways != 0 && strip >= strips) break;
    filter_strip(chunk, uvec2(strip % strips_x * kStripWidth, strip / strips_x * kStripHeight));
  }
}

bool place_result(uint row, uint quad, out uint pixel, out uint output_quad) {
  const uvec2 position = tile_origin + uvec2(row % kTileWidth, row / kTileWidth);
  pixel = pixel_index(image, position, output_size);
  output_quad = quad;
  return row < kTileHeight * kTileWidth && inside(position, output_size) && quad < kOutputQuads;
}

void take_result(uint pixel, uint output_quad, vec4 result) {
  store_pixel(pixel, output_quad, result);
}

void main() {
  const uint turns = kProjects ? kChunks : 1;
  const uint first_chunk = kProjects ? 0 : WORKGROUP % kChunks;
  const WeightMatrix projection =
      WeightMatrix(first_weight_quad(kProjectStart, kOutputChannels),
                   BIAS_QUADS(kOutputChannels) * 4 / kFragN,
                   CEIL_DIV(CEIL_DIV(kHiddenChannels, 8u) * 8, kFragK), 0);
  image = kProjects ? WORKGROUP : WORKGROUP / kChunks;
  tile_origin.x = split_off(image, tiles_x_divisor) * kTileWidth;
  tile_origin.y = split_off(image, tiles_y_divisor) * kTileHeight;

  fetch_expand_weights(first_chunk);
  if (kPrefetch) fetch_filter_weights(first_chunk);
  load_patches();
  if (kProjects && kPrefetch) fetch_weights(projection, 0);
  mark_pixels_in_image();
  if (kProjects) clear_tile();
  barrier();

  [[dont_unroll]] for (uint turn = 0; turn < turns; ++turn) {
    const uint chunk = first_chunk + turn;
    const bool more = turns > 1 && turn + 1 < turns;
    expand();
    if (kPrefetch && more) fetch_expand_weights(chunk + 1);
    if (!kPrefetch) fetch_filter_weights(chunk);
    barrier();
    filter_chunk(chunk);
    if (!kProjects) return;

    if (kPrefetch && more) fetch_filter_weights(chunk + 1);
    if (!kPrefetch) fetch_weights(projection, chunk);
    if (!kPrefetch && more) fetch_expand_weights(chunk + 1);
    barrier();
    accumulate(projection, chunk, kFiltered, kChunkStride, kPrefetch && more);
  }
  drain_tile(kProjectStart);
}
