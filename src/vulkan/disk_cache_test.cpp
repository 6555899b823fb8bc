#include "vulkan/disk_cache.h"

#include <gtest/gtest.h>

#include <chrono>
#include <fstream>
#include <random>

namespace vulkite {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::byte>;

Bytes random_bytes(unsigned seed) {
  std::mt19937 random(seed);
  Bytes bytes(1000);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
  return bytes;
}

class DiskCacheTest : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(folder); }

  std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }

  fs::path folder = testing::TempDir() + "vulkite-" + std::to_string(std::random_device()());
  DiskCache cache{folder, 2500};  // room for two entries
};

TEST_F(DiskCacheTest, GivesBackWhatWasLastWrittenUnderAKey) {
  EXPECT_EQ(cache.read("a"), Bytes{});
  cache.write("a", random_bytes(0));
  cache.write("a", random_bytes(1));
  cache.write("../b", random_bytes(2));
  EXPECT_EQ(DiskCache(folder).read("a"), random_bytes(1));
  EXPECT_EQ(DiskCache(folder).read("../b"), random_bytes(2));
  EXPECT_EQ(files().size(), 2U);
}

TEST_F(DiskCacheTest, AFileOfAnotherLengthIsAMiss) {
  for (const uintmax_t size : {0, 7, 8, 500, 1009, 5000}) {
    cache.write("a", random_bytes(0));
    fs::resize_file(files().at(0), size);
    EXPECT_EQ(cache.read("a"), Bytes{}) << size;
  }
}

TEST_F(DiskCacheTest, AFileWithAFlippedBitIsAMiss) {
  for (const std::streamoff offset : {0, 8, 1007}) {
    cache.write("a", random_bytes(0));
    std::fstream file(files().at(0), std::ios::in | std::ios::out | std::ios::binary);
    const auto byte = static_cast<unsigned>(file.seekg(offset).get());
    ASSERT_TRUE(file.seekp(offset).put(static_cast<char>(byte ^ 1U)).flush());
    EXPECT_EQ(cache.read("a"), Bytes{}) << offset;
  }
}

TEST_F(DiskCacheTest, TrimRemovesTheOldestEntriesAndNoOtherFile) {
  for (const char* key : {"old", "middle", "new"}) {
    cache.write(key, random_bytes(0));
    std::ofstream(folder / key) << std::string(5000, ' ');
    // Writes in a row may get one time stamp.
    for (const fs::path& file : files()) {
      fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
  }
  cache.trim();
  EXPECT_EQ(cache.read("old"), Bytes{});
  EXPECT_EQ(cache.read("middle"), random_bytes(0));
  EXPECT_EQ(cache.read("new"), random_bytes(0));
  EXPECT_EQ(files().size(), 5U);
}

TEST_F(DiskCacheTest, NoFolderOrOneThatCannotBeMadeIsAMiss) {
  cache.write("a", random_bytes(0));
  for (const DiskCache& unusable : {DiskCache({}), DiskCache(files().at(0) / "below a file")}) {
    unusable.write("a", random_bytes(0));
    unusable.trim();
    EXPECT_EQ(unusable.read("a"), Bytes{});
  }
}

}  // namespace
}  // namespace vulkite
