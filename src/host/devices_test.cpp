#include "host/devices.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace vulkite::host {
namespace {

using Ids = std::vector<std::string>;

DeviceList two_gpus() {
  return {
      .devices = {{.gpu = Adapter{.id = "aa", .name = "Big Card", .kind = AdapterKind::kDiscrete}},
                  {.gpu =
                       Adapter{.id = "bb", .name = "CPU's Chip", .kind = AdapterKind::kIntegrated}},
                  {}},
      .skipped = {"'Old' has only Vulkan 1.1"}};
}

Ids chosen(std::string_view request, PowerPreference power = PowerPreference::kHighPerformance) {
  Ids ids;
  for (const auto& device : choose_devices(two_gpus(), request, power).devices) {
    ids.emplace_back(device.id());
  }
  return ids;
}

std::string refusal(const DeviceList& all, std::string_view request) {
  try {
    choose_devices(all, request, PowerPreference::kHighPerformance);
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

TEST(ChooseDevices, APartOfANameIsAnOrder) {
  EXPECT_EQ(chosen("big c"), Ids{"aa"});
  EXPECT_EQ(chosen("CHIP"), Ids{"bb"});
  EXPECT_EQ(chosen("c"), (Ids{"aa", "bb"}));
  EXPECT_EQ(chosen("CPU"), Ids{"cpu"});
  EXPECT_NE(refusal(two_gpus(), ""), "");
}

TEST(ChooseDevices, LowPowerPutsIntegratedFirst) {
  EXPECT_EQ(chosen("auto", PowerPreference::kLow), (Ids{"bb", "aa", "cpu"}));
  EXPECT_EQ(chosen("aa", PowerPreference::kLow), Ids{"aa"});
}

TEST(ChooseDevices, AnUnknownIdListsTheKnownOnes) {
  EXPECT_EQ(refusal(two_gpus(), "cc"),
            "there is no device 'cc'; expected auto, gpu, npu, aa (Big Card), bb (CPU's Chip), "
            "cpu (CPU); "
            "'Old' has only Vulkan 1.1");
}

}  // namespace
}  // namespace vulkite::host
