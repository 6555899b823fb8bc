#include "host/devices.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "host/vulkan_route.h"

namespace vulkite::host {
namespace {

using Ids = std::vector<std::string>;

// It has only its facts.
class ListedOnly final : public Route {
 public:
  using Route::Route;

  void open() const override {}
  uint64_t held_bytes() const override { return 0; }
  void examine(nlohmann::ordered_json&, Faults&) const override {}
  std::shared_ptr<Tensor> allocate(TensorForm) const override { return {}; }
  std::shared_ptr<Tensor> allocate_pinned(TensorForm) const override { return {}; }
  std::shared_ptr<Tensor> import_tensor(const vulkite_external_memory&, TensorForm) const override {
    return {};
  }
  std::shared_ptr<Semaphore> import_semaphore(vulkite_handle_type, int64_t) const override {
    return {};
  }
  std::shared_ptr<Runner> load(const Loading&, Placement&) const override { return {}; }
};

ListedDevice by_directml(const std::string& id, vulkite_device_kind kind, uint64_t luid) {
  return {std::make_shared<ListedOnly>(DeviceFacts{
      .id = "directml:" + id, .name = "Part " + id, .kind = kind, .vendor_id = 7, .luid = luid})};
}

DeviceList directml_parts() {
  return {.devices = {by_directml("d", VULKITE_DEVICE_DISCRETE_GPU, 1),
                      by_directml("i", VULKITE_DEVICE_INTEGRATED_GPU, 2),
                      by_directml("n", VULKITE_DEVICE_NPU, 3)}};
}

DeviceList two_gpus() {
  return {
      .devices = {vulkan_device({.id = "aa", .name = "Big Card", .kind = AdapterKind::kDiscrete}),
                  vulkan_device(
                      {.id = "bb", .name = "CPU's Chip", .kind = AdapterKind::kIntegrated}),
                  {}},
      .skipped = {"'Old' has only Vulkan 1.1"}};
}

Ids ids_of(const DeviceList& list) {
  Ids ids;
  for (const auto& device : list.devices) ids.emplace_back(device.id());
  return ids;
}

Ids chosen(std::string_view request, PowerPreference power = PowerPreference::kHighPerformance) {
  return ids_of(choose_devices(two_gpus(), request, power));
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

TEST(ChooseDevices, AnNpuIsNoGpu) {
  const auto among_parts = [](std::string_view request) {
    return ids_of(choose_devices(directml_parts(), request, PowerPreference::kHighPerformance));
  };
  EXPECT_EQ(among_parts("npu"), Ids{"directml:n"});
  EXPECT_EQ(among_parts("DirectML:GPU"), (Ids{"directml:d", "directml:i"}));
  EXPECT_EQ(among_parts("directml:part n"), Ids{"directml:n"});
  EXPECT_EQ(refusal({.skipped = {"no driver"}}, "npu"),
            "there is no NPU that DirectML can drive: no driver");
}

TEST(MergeDevices, TheLuidJoinsAGpusTwoRoutes) {
  // Its PCI ids are those of every part.
  const Adapter chip{.id = "bb", .kind = AdapterKind::kIntegrated, .vendor_id = 7};
  AdapterList vulkan{.usable = {chip, {.id = "soft", .kind = AdapterKind::kSoftware}}};
  vulkan.usable.front().luid = 2;
  const DeviceList list = merge_devices(vulkan, directml_parts());
  ASSERT_EQ(ids_of(list), (Ids{"directml:d", "bb", "directml:n", "soft", "cpu"}));
  EXPECT_STREQ(list.devices[1].facts().through_directml.value_or({}).id(), "directml:i");
  EXPECT_FALSE(list.devices[3].facts().through_directml);
}

TEST(MergeDevices, WithoutALuidThePciIdsDo) {
  const Adapter card{.id = "aa", .kind = AdapterKind::kDiscrete, .vendor_id = 7};
  EXPECT_EQ(ids_of(merge_devices({.usable = {card}}, directml_parts())),
            (Ids{"aa", "directml:i", "directml:n", "cpu"}));
}

}  // namespace
}  // namespace vulkite::host
