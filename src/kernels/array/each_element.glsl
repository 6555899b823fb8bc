// The main() of a kernel that defines compute(element) and has the parameter `elements`. A thread
// computes all the elements that share a word, so that each word has one writer.
//
// With kRun, it computes that many neighbours along the innermost axis: their loads overlap, and
// they are located once and stored at once.

layout(binding = 0) restrict buffer OutputPairs { uvec2 output_pairs[]; };
layout(binding = 0) restrict buffer OutputQuads { uvec4 output_quads[]; };

void main() {
  const uint bits = BYTES(kOutputType) * 8;
  const uint turns = kRun > 0 ? 1 : max(32 / bits, 1), run = max(kRun, 1);
  const uint item = WORKGROUP * kThreads + THREAD;
  if (item > (elements - 1) / (turns * run)) return;
  uvec4 words = uvec4(0);
  [[dont_unroll]] for (uint turn = 0; turn < turns; ++turn) {
    const uint first = min((item * turns + turn) * run, elements - 1);
    [[unroll]] for (place_in_run = 0; place_in_run < run; ++place_in_run) {
      uvec2 value = compute(first + place_in_run);
      if (kOutputType == kReal + 2) value = pack_halves(vec4(REAL(value)));
      const uint word = place_in_run * bits / 32, shift = (turn + place_in_run) * bits % 32;
      words[word] = bitfieldInsert(words[word], value.x, int(shift), int(min(bits, 32)));
      if (bits == 64) words[word + 1] = value.y;
    }
  }
  if (run * bits == 128) {
    output_quads[item] = words;
  } else if (run * bits == 64) {
    output_pairs[item] = words.xy;
  } else {
    output_words[item] = words.x;
  }
}
