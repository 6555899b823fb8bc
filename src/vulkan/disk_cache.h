#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace vulkite {

// Disposable files of bytes, by key, safe to share among processes. A fault of the disk or of a
// file is only ever a miss.
class DiskCache {
 public:
  // An empty `folder` turns the cache off.
  explicit DiskCache(std::filesystem::path folder, uint64_t limit_bytes = uint64_t{256} << 20U);

  static std::filesystem::path default_folder();
  static std::string digest(std::span<const std::byte> bytes);

  // Empty on a miss.
  std::vector<std::byte> read(const std::string& key) const;
  void write(const std::string& key, std::span<const std::byte> data) const;

  // Removes the oldest entries until the rest fit the limit.
  void trim() const;

  struct Entry {
    std::filesystem::file_time_type written;
    uint64_t size_bytes;
    std::filesystem::path path;
  };
  std::vector<Entry> entries() const;

  // Whether an entry can be written and read back. Leaves none behind.
  bool works() const;

 private:
  std::filesystem::path file_for(const std::string& key) const;

  std::filesystem::path folder_;
  uint64_t limit_bytes_;
};

}  // namespace vulkite
