#pragma once

#include <filesystem>

#include "base/scratch_folder.h"
#include "host/onnxruntime_library.h"

namespace vulkite::host {

// ONNX Runtime's profile of one session. ONNX Runtime names the file itself and makes it even if
// the session fails to open, so it gets a private folder.
class Trace {
 public:
  Trace();

  void enable(OrtSessionOptions* settings) const;
  // The first call ends the profile.
  void save(OrtSession* session, const std::filesystem::path& path);

 private:
  ScratchFolder folder_;
  std::filesystem::path file_;
};

}  // namespace vulkite::host
