// Reads the patch of input under one output pixel as a row of a matrix, eight elements at a time.

// kPointwise: 1x1, stride 1 and no padding, so a patch is a pixel. kPlanar: the input is NCHW, and
// a row runs over [channel][tap]. Otherwise it runs over [tap][channel of the group, padded].
const uint kWindowed = 0, kPointwise = 1, kPlanar = 2;
layout(constant_id = 31) const uint kPatchKind = kWindowed;
const uint kGroupOctets = CEIL_DIV(kGroupInputChannels, 8u);
const uint kPatchOctets =
    kPatchKind == kPlanar ? CEIL_DIV(kTaps * kInputChannels, 8u) : kTaps * kGroupOctets;
const uint kPatchFrags = CEIL_DIV(kPatchOctets * 8u, kFragK);

layout(binding = 1) restrict readonly buffer SourceOctets { Octet source_octets[]; };

struct Patch {
  bool exists;   // one that does not reads as zeros
  uint start;    // the pixel for kPointwise, otherwise the image
  uvec2 origin;
};

// An element's bits. It has no branch, so that all the loads of a patch are under way together.
uint load_planar(Patch where, uint element) {
  const uvec2 position = where.origin + tap_offset(element % kTaps);
  const uint channel = element / kTaps;
  const bool present =
      all(bvec3(where.exists, channel < kInputChannels, inside(position, input_size)));
  const uint place =
      mix(0u, pixel_index(where.start * kInputChannels + channel, position, input_size), present);
#ifdef HALF
  return (source_words[place / 2] >> (place % 2 * 16)) & mix(0u, 0xFFFFu, present);
#else
  return mix(0u, source_words[place], present);
#endif
}

Octet load_patch(Patch where, uint group, uint octet) {
  if (kPatchKind == kPlanar) {
    uvec4 even, odd;
    [[unroll]] for (uint pair = 0; pair < 4; ++pair) {
      even[pair] = load_planar(where, octet * 8 + pair * 2);
      odd[pair] = load_planar(where, octet * 8 + pair * 2 + 1);
    }
#ifdef HALF
    return even | odd << 16;
#else
    return Octet(uintBitsToFloat(uvec4(even.x, odd.x, even.y, odd.y)),
                 uintBitsToFloat(uvec4(even.z, odd.z, even.w, odd.w)));
#endif
  }
  if (!where.exists || octet >= kPatchOctets) return Octet(0);
  uint pixel = where.start;
  if (kPatchKind == kWindowed) {
    const uvec2 position = where.origin + tap_offset(octet / kGroupOctets);
    if (!inside(position, input_size)) return Octet(0);
    pixel = pixel_index(where.start, position, input_size);
    octet %= kGroupOctets;
  }
  return source_octets[pixel * (kInputQuads / 2) + group * kGroupOctets + octet];
}
