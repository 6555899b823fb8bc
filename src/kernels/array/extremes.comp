#version 450
// The indices of the best `count` elements in each chunk of each line of a, the best first.
// `lanes` threads share a chunk. Each holds the best of its own elements, and looks at them again
// only when that one has won a round. With kListed, b says which elements of a line take part.
#extension GL_GOOGLE_include_directive : require
#include "typed.glsl"

layout(constant_id = 8) const bool kLeast = false;
layout(constant_id = 9) const bool kLastOfEquals = false;
layout(constant_id = 10) const bool kSkipsNans = false;
layout(constant_id = 11) const bool kListed = false;

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint all_chunks;
  uint line_chunks;  // the last one takes what is left over too
  uint chunk_rows;
  uint rows;
  uint row_stride;
  uint lanes;
  uint count;
  uint rank;
  uint walk[23];
};
#include "walk.glsl"

// An element and its index as one unsigned number, low word first. The greater is the better, no
// two are equal, and none is zero.
#define Score uvec3
shared Score leaders[kThreads];

bool exceeds(Score a, Score b) { return a.z != b.z ? a.z > b.z : a.y != b.y ? a.y > b.y : a.x > b.x; }
Score better(Score a, Score b) { return exceeds(a, b) ? a : b; }

uint real_order(uint bits, uint index) {
  const uint kSign = 0x80000000u, kInfinity = 0x7F800000u;
  if ((bits & ~kSign) > kInfinity) {
    if (!kSkipsNans) return ~0u;
    bits = (index == 0) == kLeast ? kSign | kInfinity : kInfinity;
  }
  return bits > kSign ? ~bits : bits | kSign;
}

Score score_of(uint start, uint index) {
  uvec2 order = load_a(start + index * row_stride);
  if (IS(kReal, kTypeA)) order.x = real_order(order.x, index);
  if (IS(kSigned, kTypeA)) order.y ^= 0x80000000u;
  return Score(kLastOfEquals ? index + 1 : ~index, kLeast ? ~order : order);
}

void main() {
  const uint lane = THREAD % lanes;
  const uint own_chunk = WORKGROUP * (kThreads / lanes) + THREAD / lanes;
  const uint chunk = min(own_chunk, all_chunks - 1);
  const uint line = chunk / line_chunks, start = locate(line).x;
  const uint first = chunk % line_chunks * chunk_rows;
  const uint end = (chunk + 1) % line_chunks == 0 ? rows : first + chunk_rows;

  Score own = Score(0), winner = Score(0);
  for (uint place = 0; place < count; ++place) {
    if (own == winner) {
      own = Score(0);
      for (uint row = first + lane; row < end; row += 4 * lanes) {
        [[unroll]] for (uint turn = 0; turn < 4; ++turn) {
          const uint at = min(row + turn * lanes, end - 1);
          const Score score = score_of(start, kListed ? load_b(line * rows + at).x : at);
          if (place == 0 || exceeds(winner, score)) own = better(score, own);
        }
      }
    }
    leaders[THREAD] = own;
    barrier();
    for (uint reach = lanes / 2; reach > 0; reach /= 2) {
      if (lane < reach) leaders[THREAD] = better(leaders[THREAD], leaders[THREAD + reach]);
      barrier();
    }
    winner = leaders[THREAD - lane];
    barrier();
    if (lane > 0 || own_chunk >= all_chunks) continue;
    output_words[2 * (chunk * count + place)] = kLastOfEquals ? winner.x - 1 : ~winner.x;
    output_words[2 * (chunk * count + place) + 1] = 0;
  }
}
