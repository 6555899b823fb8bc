#include "provider/allocator.h"

#include <gtest/gtest.h>

#include <bit>

#include "base/error.h"
#include "provider/address_space.h"
#include "vulkan/instance.h"

namespace vulkite::provider {
namespace {

constexpr uint64_t kIdleBytes = 4096;

class AllocatorTest : public testing::Test {
 protected:
  void SetUp() override {
    const AdapterList& adapters = Instance::shared().adapters();
    ASSERT_FALSE(adapters.usable.empty()) << adapters.skipped.front();
    device_ = Instance::shared().open(adapters.usable.front());
  }

  void* allocate(size_t size_bytes) { return allocator_.Alloc(&allocator_, size_bytes); }
  void release(void* address) { allocator_.Free(&allocator_, address); }

  static BufferPlace find(void* address, uint64_t offset_bytes, uint64_t size_bytes) {
    return AddressSpace::shared().find(
        std::bit_cast<void*>(std::bit_cast<uint64_t>(address) + offset_bytes), size_bytes);
  }

  static uint64_t serial(void* address) { return find(address, 0, 1).buffer->serial(); }

  uint64_t serial_of_one_use(size_t size_bytes) {
    void* address = allocate(size_bytes);
    const uint64_t result = serial(address);
    release(address);
    return result;
  }

 private:
  std::shared_ptr<Device> device_;
  Allocator allocator_{nullptr, [this] { return device_; }, kIdleBytes};
};

TEST_F(AllocatorTest, AddressesAreValidInsideALiveAllocationOnly) {
  void* address = allocate(1024);
  EXPECT_EQ(find(address, 768, 256).offset_bytes, 768U);
  EXPECT_EQ(find(address, 768, 256).buffer, find(address, 0, 1).buffer);
  EXPECT_THROW(find(address, 768, 257), Error);
  release(address);
  EXPECT_THROW(find(address, 0, 1), Error);
  int on_host = 0;
  EXPECT_THROW(find(&on_host, 0, 1), Error);
}

TEST_F(AllocatorTest, TensorsOfOneSizeKeepTheirBuffersWhicheverIsFreedFirst) {
  void* input = allocate(1000);
  void* output = allocate(1000);
  const auto serials = std::pair(serial(input), serial(output));
  for (const bool input_first : {true, false, true}) {
    release(input_first ? input : output);
    release(input_first ? output : input);
    input = allocate(1000);
    output = allocate(1000);
    EXPECT_EQ(std::pair(serial(input), serial(output)), serials);
  }
  release(input);
  release(output);
}

TEST_F(AllocatorTest, IdleBuffersAreBounded) {
  const uint64_t small = serial_of_one_use(256);
  const uint64_t too_large = serial_of_one_use(kIdleBytes + 1);
  EXPECT_NE(serial_of_one_use(kIdleBytes + 1), too_large);
  EXPECT_EQ(serial_of_one_use(256), small);
  serial_of_one_use(kIdleBytes);
  EXPECT_NE(serial_of_one_use(256), small);
}

TEST_F(AllocatorTest, ALargeBufferIsKeptWhileItsSizeRecurs) {
  serial_of_one_use(2 * kIdleBytes);
  const uint64_t second = serial_of_one_use(2 * kIdleBytes);
  EXPECT_EQ(serial_of_one_use(2 * kIdleBytes), second);
  serial_of_one_use(3 * kIdleBytes);
  EXPECT_NE(serial_of_one_use(2 * kIdleBytes), second);
}

TEST_F(AllocatorTest, UsingAFailedAllocationGivesItsCause) {
  ASSERT_EQ(allocate(uint64_t{1} << 50U), nullptr);
  try {
    find(nullptr, 0, 1);
    FAIL() << "a null address was accepted";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::kOutOfMemory) << error.what();
  }
}

}  // namespace
}  // namespace vulkite::provider
