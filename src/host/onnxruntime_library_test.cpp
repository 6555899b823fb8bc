#include "host/onnxruntime_library.h"

#include <gtest/gtest.h>

namespace vulkite::host {
namespace {

TEST(OnnxRuntimeVersion, IsComparedAsNumbers) {
  for (const char* version : {"1.25.0", "1.32.0-dev", "1.100.2"}) {
    EXPECT_TRUE(is_supported_version(version)) << version;
  }
  for (const char* version : {"1.24.4", "1.3.0", "0.99.0", "1.", ""}) {
    EXPECT_FALSE(is_supported_version(version)) << version;
  }
}

}  // namespace
}  // namespace vulkite::host
