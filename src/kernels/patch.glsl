// Reads the patch of input under one output pixel as a row of a matrix, eight elements at a time.

// kPointwise: 1x1, stride 1 and no padding, so a patch is a pixel. kPlanar: the input is NCHW, and
// a row runs over [channel][tap]. Otherwise it runs over [tap][channel of the group, padded].
const uint kWindowed = 0, kPointwise = 1, kPlanar = 2;
layout(constant_id = 31) const uint kPatchKind = kWindowed;
const uint kGroupOctets = CEIL_DIV(kGroupInputChannels, 8u);
const uint kPatchOctets =
    kPatchKind == kPlanar ? CEIL_DIV(kTaps * kInputChannels, 8u) : kTaps * kGroupOctets;
const uint kPatchFrags = CEIL_DIV(kPatchOctets * 8u, kFragK);

#ifdef HALF
#define Octet uvec4
#else
#define Octet mat2x4
#endif
layout(binding = 1) restrict readonly buffer SourceOctets { Octet source_octets[]; };

struct Patch {
  bool exists;   // one that does not reads as zeros
  uint start;    // the pixel for kPointwise, otherwise the image
  uvec2 origin;
};

float load_planar(Patch where, uint element) {
  const uvec2 position = where.origin + tap_offset(element % kTaps);
  const uint channel = element / kTaps;
  if (channel >= kInputChannels || !inside(position, input_size)) return 0.0;
  return source_element(pixel_index(where.start * kInputChannels + channel, position, input_size));
}

Octet load_patch(Patch where, uint group, uint octet) {
  if (!where.exists || octet >= kPatchOctets) return Octet(0);
  if (kPatchKind == kPlanar) {
    mat2x4 values;
    [[unroll]] for (uint lane = 0; lane < 8; ++lane) {
      values[lane / 4][lane % 4] = load_planar(where, octet * 8 + lane);
    }
#ifdef HALF
    // These were halves, so no rounding is needed.
    return Octet(packHalf2x16(values[0].xy), packHalf2x16(values[0].zw),
                 packHalf2x16(values[1].xy), packHalf2x16(values[1].zw));
#else
    return values;
#endif
  }
  uint pixel = where.start;
  if (kPatchKind == kWindowed) {
    const uvec2 position = where.origin + tap_offset(octet / kGroupOctets);
    if (!inside(position, input_size)) return Octet(0);
    pixel = pixel_index(where.start, position, input_size);
    octet %= kGroupOctets;
  }
  return source_octets[pixel * (kInputQuads / 2) + group * kGroupOctets + octet];
}

void store_octet(uint place, Octet octet) {
#ifdef HALF
  scratch[place] = octet.xy;
  scratch[place + 1] = octet.zw;
#else
  scratch[place] = octet[0];
  scratch[place + 1] = octet[1];
#endif
}
