#pragma once
// Which of a model's nodes run on the engine. ONNX Runtime has no call that tells why not.

#include <cstddef>
#include <string>
#include <vector>

namespace vulkite {

inline constexpr const char* kProviderName = "VulkiteExecutionProvider";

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

// While it lives, learns the placement of the session that this thread creates. If creating the
// session fails, it still holds what was decided until then.
class PlacementWatch {
 public:
  PlacementWatch();
  ~PlacementWatch();
  PlacementWatch(const PlacementWatch&) = delete;
  PlacementWatch& operator=(const PlacementWatch&) = delete;

  const Placement& placement() const { return placement_; }

  // The provider's side: what this thread's watch holds, or null if it has none.
  static Placement* current();

 private:
  Placement placement_;
  Placement* outer_;
};

}  // namespace vulkite
