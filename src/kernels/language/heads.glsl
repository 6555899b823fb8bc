// The heads of new tokens, and the cache that their keys and values join. The input's row for a
// token is its queries, keys and values. Each of kHeads keys serves kMembers queries.

layout(constant_id = 3) const uint kDepth = 8;  // a multiple of 8
layout(constant_id = 4) const uint kHeads = 1;
layout(constant_id = 5) const uint kMembers = 1;
layout(constant_id = 6) const uint kPairQuads = 0;  // a quarter of the pairs that are rotated
layout(constant_id = 7) const bool kInterleaved = false;
layout(constant_id = 8) const bool kNorms = false;
const uint kDepthQuads = kDepth / 4u;

READER(rotation, 3, kInputIsHalf)  // for each token, the cosines and then the sines
READER(gains, 4, kInputIsHalf)     // of the queries, and then of the keys
layout(binding = 2) restrict readonly buffer Lengths { uvec2 lengths[]; };
layout(binding = 5) buffer KeyQuads { Quad key_quads[]; };
layout(binding = 6) buffer ValueQuads { Quad value_quads[]; };
layout(binding = 7) writeonly buffer NewRows { Quad new_rows[]; };

layout(push_constant) uniform Parameters {
  uint first_workgroup;
  uint batch, tokens, capacity;
  float query_epsilon, key_epsilon;
  float scale, softcap;
  uint window, splits;
};

// A wrong length is reported elsewhere. Here it must only do no harm.
uint past_of(uint sequence) { return min(lengths[sequence].x, capacity - tokens); }

// `token` counts through the whole batch, and `head` through the whole row.
uint head_start(uint token, uint head) {
  return (token * kHeads * (kMembers + 2) + head) * kDepthQuads;
}

vec4 gained_quad(uint start, uint quad, bool is_key) {
  const vec4 x = source_quad(start + quad);
  return kNorms ? x * gains_quad(is_key ? kDepthQuads + quad : quad) : x;
}

vec4 rotated_quad(uint token, uint start, uint quad, bool is_key) {
  const vec4 x = gained_quad(start, quad, is_key);
  if (kPairQuads == 0 || quad >= 2 * kPairQuads) return x;
  const uint angles = token * 2 * kPairQuads + (kInterleaved ? quad / 2 : quad % max(kPairQuads, 1));
  const vec4 cosines = rotation_quad(angles), sines = rotation_quad(angles + kPairQuads);
  if (kInterleaved) {
    const bool low = quad % 2 == 0;
    return x * (low ? cosines.xxyy : cosines.zzww) +
           x.yxwz * vec4(-1, 1, -1, 1) * (low ? sines.xxyy : sines.zzww);
  }
  const bool low = quad < kPairQuads;
  const vec4 partner = gained_quad(start, low ? quad + kPairQuads : quad - kPairQuads, is_key);
  return x * cosines + partner * (low ? -sines : sines);
}

// Of a query or a key, normalised and rotated.
vec4 prepared_quad(uint token, uint head, uint quad, bool is_key) {
  const uint start = head_start(token, head);
  const vec4 x = rotated_quad(token, start, quad, is_key);
  if (!kNorms) return x;
  vec4 squares = vec4(0);
  for (uint other = 0; other < kDepthQuads; ++other) {
    const vec4 values = source_quad(start + other);
    squares += values * values;
  }
  return x / sqrt(dot(squares, vec4(1)) / float(kDepth) + (is_key ? key_epsilon : query_epsilon));
}

struct Entry {
  Quad key, value;
};

// A plane is one head of one sequence.
Entry new_entry(uint plane, uint step, uint quad) {
  const uint token = plane / kHeads * tokens + step, head = kHeads * kMembers + plane % kHeads;
  return Entry(pack_quad(prepared_quad(token, head, quad, true)),
               pack_quad(source_quad(head_start(token, head + kHeads) + quad)));
}

void append_entry(uint plane, uint step, uint quad, Entry entry) {
  const uint place = (plane * capacity + past_of(plane / kHeads) + step) * kDepthQuads + quad;
  key_quads[place] = entry.key;
  value_quads[place] = entry.value;
  new_rows[(plane * tokens + step) * kDepthQuads + quad] = entry.key;
  new_rows[((batch * kHeads + plane) * tokens + step) * kDepthQuads + quad] = entry.value;
}
