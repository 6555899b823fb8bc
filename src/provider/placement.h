#pragma once
// Which of a model's nodes run on the engine. ONNX Runtime has no call that tells why not.

#include <cstddef>
#include <string>
#include <vector>

#include "base/thread_scope.h"

namespace vulkite {

inline constexpr const char* kProviderName = "VulkiteExecutionProvider";
// The provider has this name only if the library is registered under it. Its tensors are then in
// the host's memory, where ONNX Runtime GenAI keeps them for any provider that it does not know.
inline constexpr const char* kGenAiProviderName = "VulkiteGenAIExecutionProvider";

struct DeclinedNode {
  std::string name;  // of its first output, where the node has none
  std::string op_type;
  std::string reason;
};

// Of the model as ONNX Runtime's own optimisers left it, with the bodies of If and Loop.
struct Placement {
  std::size_t claimed_nodes = 0;
  std::vector<DeclinedNode> declined;
};

// While it lives, fills in the placement of the session that this thread creates.
using PlacementWatch = ThreadScope<Placement>;

}  // namespace vulkite
