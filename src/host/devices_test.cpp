#include "host/devices.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace vulkite::host {
namespace {

using Ids = std::vector<std::string>;

DeviceList two_gpus() {
  return {.devices = {{.gpu = Adapter{.id = "aa", .name = "Card"}},
                      {.gpu = Adapter{.id = "bb", .name = "Chip"}},
                      {}},
          .skipped = {"'Old' has only Vulkan 1.1"}};
}

Ids chosen(std::string_view request) {
  Ids ids;
  for (const auto& device : choose_devices(two_gpus(), request).devices) {
    ids.emplace_back(device.id());
  }
  return ids;
}

std::string refusal(const DeviceList& all, std::string_view request) {
  try {
    choose_devices(all, request);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(ChooseDevices, AutoEndsWithTheCpu) { EXPECT_EQ(chosen("auto"), (Ids{"aa", "bb", "cpu"})); }

TEST(ChooseDevices, GpuNeverFallsBackToTheCpu) {
  EXPECT_EQ(chosen("gpu"), (Ids{"aa", "bb"}));
  EXPECT_EQ(refusal({.devices = {{}}, .skipped = {"no driver"}}, "gpu"),
            "there is no usable Vulkan GPU: no driver");
}

TEST(ChooseDevices, AnIdIsAnOrder) {
  EXPECT_EQ(chosen("bb"), Ids{"bb"});
  EXPECT_EQ(chosen("cpu"), Ids{"cpu"});
}

TEST(ChooseDevices, AnUnknownIdListsTheKnownOnes) {
  EXPECT_EQ(refusal(two_gpus(), "cc"),
            "there is no device 'cc'; expected auto, gpu, npu, aa (Card), bb (Chip), cpu (CPU); "
            "'Old' has only Vulkan 1.1");
}

}  // namespace
}  // namespace vulkite::host
