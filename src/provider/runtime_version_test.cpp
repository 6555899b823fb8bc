#include "provider/runtime_version.h"

#include <gtest/gtest.h>

namespace vulkite::provider {
namespace {

TEST(MinorVersion, IsReadAsANumber) {
  EXPECT_EQ(minor_version("1.3.0"), 3);
  EXPECT_EQ(minor_version("1.32.0-dev"), 32);
  EXPECT_EQ(minor_version("1.100.2"), 100);
}

TEST(MinorVersion, IsZeroForOtherText) {
  for (const char* version : {"0.99.0", "2.30.0", "1.", "1", ""}) {
    EXPECT_EQ(minor_version(version), 0) << version;
  }
}

}  // namespace
}  // namespace vulkite::provider
