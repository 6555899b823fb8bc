// The main() of a kernel that defines compute(element) and has the parameter `elements`. A thread
// computes all the elements that share a word, so that each word has one writer.

void main() {
  const uint bits = BYTES(kOutputType) * 8;
  const uint lanes = max(32 / bits, 1);
  const uint item = WORKGROUP * kThreads + THREAD;
  if (item > (elements - 1) / lanes) return;
  uvec2 words = uvec2(0);
  [[dont_unroll]] for (uint lane = 0; lane < lanes; ++lane) {
    uvec2 value = compute(min(item * lanes + lane, elements - 1));
    if (kOutputType == kReal + 2) value = pack_halves(vec4(REAL(value)));
    words = bits >= 32 ? value : bitfieldInsert(words, value, int(lane * bits), int(bits));
  }
  if (bits == 64) output_words[2 * item + 1] = words.y;
  output_words[bits == 64 ? 2 * item : item] = words.x;
}
