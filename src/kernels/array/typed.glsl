// Elements of any type, for the kernels of this folder. launch.cpp sets the constants.
//
// In registers an element is a uvec2: an integer extended to 64 bits, low word first, or the bits
// of an fp32. In memory small elements share a word, so no kernel needs 8- or 16-bit storage.
#include "../tensor.glsl"

// A type is its size in bytes, with at most one of these.
const uint kSigned = 16, kReal = 32, kTruth = 64;
#define BYTES(type) ((type) & 15u)
#define IS(kind, type) (((type) & (kind)) != 0u)

layout(constant_id = 3) const uint kOutputType = 4;
layout(constant_id = 4) const uint kTypeA = 4;
layout(constant_id = 5) const uint kTypeB = 4;
layout(constant_id = 6) const uint kTypeC = 4;
layout(constant_id = 7) const uint kOperands = 1;  // those that walk.glsl finds places in
layout(constant_id = 31) const uint kRun = 0;      // see each_element.glsl
uint place_in_run = 0;

#define REAL(element) uintBitsToFloat((element).x)
uvec2 from_real(float value) { return uvec2(floatBitsToUint(value), 0); }
uvec2 from_int(int value) { return uvec2(value, value >> 31); }
uvec2 from_bool(bool value) { return uvec2(value, 0); }

uvec2 unpack(uint type, uint word, uint index) {
  if (BYTES(type) >= 4) return IS(kSigned, type) ? from_int(int(word)) : uvec2(word, 0);
  const int bits = int(BYTES(type)) * 8;
  const int first = int(index) * bits & 31;
  if (IS(kSigned, type)) return from_int(bitfieldExtract(int(word), first, bits));
  word = bitfieldExtract(word, first, bits);
  return type == kReal + 2 ? from_real(unpackHalf2x16(word).x) : uvec2(word, 0);
}

#define LOADER(name, slot, type)                                                            \
  layout(binding = slot) restrict readonly buffer name##Elements { uint name##_words[]; };  \
  uvec2 name(uint index) {                                                                  \
    if (BYTES(type) == 8) return uvec2(name##_words[2 * index], name##_words[2 * index + 1]); \
    return unpack(type, name##_words[index / (4 / min(BYTES(type), 4))], index);            \
  }

LOADER(load_a, 1, kTypeA)
LOADER(load_b, 2, kTypeB)
LOADER(load_c, 3, kTypeC)

layout(binding = 0) restrict buffer OutputWords { uint output_words[]; };
