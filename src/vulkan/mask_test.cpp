#include "vulkan/mask.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace vulkite {
namespace {

TEST(Mask, HidesAbilitiesAndOnlyLowersLimits) {
  Abilities abilities{.matrix = MatrixShape{16, 16, 16},
                      .max_workgroup_threads = 256,
                      .max_shared_bytes = 49152,
                      .update_after_bind = true};
  apply_mask("cooperative_matrix,shared_bytes=16384,workgroup_threads=4294967424", abilities);
  EXPECT_FALSE(abilities.matrix);
  EXPECT_TRUE(abilities.update_after_bind);
  EXPECT_EQ(abilities.max_shared_bytes, 16384U);
  EXPECT_EQ(abilities.max_workgroup_threads, 256U);
}

TEST(Mask, RefusesWhatNoDeviceCouldBe) {
  for (const char* mask : {"fp16", "shared_bytes", "shared_bytes=16383", "shared_bytes=32768k",
                           "shared_bytes=-1", "matrix_lanes=0"}) {
    Abilities abilities;
    EXPECT_THROW(apply_mask(mask, abilities), Error) << mask;
  }
}

}  // namespace
}  // namespace vulkite
