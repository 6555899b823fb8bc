#include "vulkan/buffer.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

#include "vulkan/device.h"
#include "vulkan/instance.h"

namespace vulkite {
namespace {

// The parameter says whether the host may map the device's memory.
class Transfers : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    Adapter adapter = Instance::shared().adapters().usable.at(0);
    if (GetParam() && !adapter.abilities.host_visible_memory) GTEST_SKIP() << "it has none";
    adapter.abilities.host_visible_memory = GetParam();
    adapter.kind = AdapterKind::kDiscrete;  // so that waits spin, also on a software device
    device_ = std::make_shared<Device>(Instance::shared(), adapter);
  }

  bool has_submitted() const { return device_->wait(1, kAtOnce); }

  static std::vector<std::byte> noise(size_t size_bytes) {
    std::minstd_rand generator(size_bytes);
    std::vector<std::byte> bytes(size_bytes);
    std::ranges::generate(bytes, [&] { return static_cast<std::byte>(generator()); });
    return bytes;
  }

  std::shared_ptr<Device> device_;
};

// Small, and large enough for several threads and several turns of the staging buffer.
constexpr std::array<size_t, 2> kSizes{1001, 21'000'003};

TEST_P(Transfers, AnUploadIsStagedOnlyWithoutHostVisibleMemory) {
  for (const size_t size : kSizes) {
    Buffer buffer(device_, size + 3);
    const std::vector<std::byte> sent = noise(size);
    buffer.upload(3, sent);
    if (size == kSizes[0]) {
      EXPECT_EQ(has_submitted(), !GetParam());
    }
    std::vector<std::byte> received(size);
    buffer.download(3, received);
    EXPECT_TRUE(received == sent);
  }
}

TEST_P(Transfers, PinnedMemoryTakesOneSubmissionEachWay) {
  const std::vector<std::byte> sent = noise(kSizes[1]);
  Buffer buffer(device_, sent.size());
  const Buffer pinned(device_, sent.size() + 1, MemoryKind::kHost);
  const auto bytes = pinned.host_bytes().subspan(1, sent.size());
  std::ranges::copy(sent, bytes.begin());
  buffer.upload(0, bytes);
  std::ranges::fill(bytes, std::byte{});
  buffer.download(0, bytes);
  EXPECT_TRUE(std::ranges::equal(bytes, sent));
  EXPECT_TRUE(device_->wait(2, kAtOnce));
  EXPECT_FALSE(device_->wait(3, kAtOnce));
}

INSTANTIATE_TEST_SUITE_P(HostVisible, Transfers, testing::Bool());

}  // namespace
}  // namespace vulkite
