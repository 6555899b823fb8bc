#pragma once
// A partition that is a step of a language model. Its attention mask grows with each token, and so
// would need a new plan each time. In the graph that stands for it, the host supplies the lengths
// as data, and the caches may be changed in place.

#include <optional>

#include "graph/onnx.h"

namespace vulkite {

// What a value is to the tokens of a run.
enum class TokenRole : uint8_t {
  kOther,
  kEach,  // its second axis is the tokens, and none depends on a later one
  kLast,  // it is of the last token alone
};

// Numbers are those of the partition's inputs and outputs, which keep their places.
struct Decoder {
  struct Cache {
    size_t past;
    size_t present;
    int64_t heads;
    int64_t evicting_window;
  };

  // The graph has four more inputs, in this order: the int32 arrays `lengths` [batch, 2],
  // `positions` [batch, tokens] and `last_tokens` [batch, 1], and GroupedInput::kBounds.
  OnnxGraph graph;
  std::vector<Cache> caches;  // each layer's keys, and then its values
  std::vector<size_t> unread_inputs;

  // The lengths follow from the mask if there is one, and otherwise are inputs.
  std::optional<size_t> mask;
  bool total_is_width = true;  // of the mask; otherwise it is the greatest count
  size_t last_keys = 0;
  size_t total = 0;

  std::vector<size_t> token_inputs;  // whose first two axes are the batch and the tokens
  std::vector<TokenRole> outputs;
  int64_t context = INT32_MAX;     // as far as constant tables of rotations tell
  int64_t widest_token_bytes = 1;  // in any product that each token has
};

// With `gives_new_rows`, the graph has one more output for each layer: see Attended.
std::optional<Decoder> find_decoder(const OnnxGraph& partition, bool gives_new_rows);

}  // namespace vulkite
