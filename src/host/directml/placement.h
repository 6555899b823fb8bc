#pragma once

#include <string_view>
#include <vector>

#include "base/thread_scope.h"
#include "host/onnxruntime_library.h"
#include "provider/placement.h"

namespace vulkite::host {

// Finds out which nodes DirectML takes, of the session that this thread creates while it lives.
//
// ONNX Runtime's record of that misses the float16 nodes that it later widens for the CPU. Only its
// log has those.
class DirectMlPlacement {
 public:
  explicit DirectMlPlacement(OrtSessionOptions* settings);

  Placement of(const OrtSession* session) const;

 private:
  static void ORT_API_CALL on_log(void* state, OrtLoggingLevel severity, const char* category,
                                  const char* id, const char* location,
                                  const char* message) noexcept;
  void read(std::string_view line);

  ThreadScope<DirectMlPlacement> scope_{*this};
  bool is_in_cpu_list_ = false;
  bool all_on_cpu_ = false;
  std::vector<DeclinedNode> logged_;
};

}  // namespace vulkite::host
