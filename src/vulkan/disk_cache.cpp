#include "vulkan/disk_cache.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>
#include <random>

#include "base/environment.h"
#include "base/paths.h"
#include "base/system.h"

namespace vulkite {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".vulkite-pipeline";

// Drivers trust the contents of a pipeline cache, and a damaged one can crash them.
uint64_t checksum(const std::string& key, std::span<const std::byte> data) {
  return XXH3_64bits_withSeed(data.data(), data.size(), XXH3_64bits(key.data(), key.size()));
}

}  // namespace

DiskCache::DiskCache(fs::path folder, uint64_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {}

fs::path DiskCache::default_folder() {
  const std::string chosen = environment_variable("VULKITE_CACHE_DIR");
  if (!chosen.empty()) return to_path(chosen);
  const fs::path base = cache_folder();
  return base.empty() ? base : base / "vulkite";
}

std::string DiskCache::digest(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

fs::path DiskCache::file_for(const std::string& key) const {
  return folder_ / digest(std::as_bytes(std::span(key))).append(kExtension);
}

std::vector<std::byte> DiskCache::read(const std::string& key) const {
  if (folder_.empty()) return {};
  const fs::path path = file_for(key);
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  uint64_t expected = 0;
  if (error || size <= sizeof expected || size > limit_bytes_) return {};
  std::vector<std::byte> data(size - sizeof expected);
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(&expected), sizeof expected);
  file.read(reinterpret_cast<char*>(data.data()), std::ssize(data));
  if (!file || checksum(key, data) != expected) return {};
  return data;
}

void DiskCache::write(const std::string& key, std::span<const std::byte> data) const {
  if (folder_.empty()) return;
  std::error_code error;
  if (fs::create_directories(folder_, error)) fs::permissions(folder_, fs::perms::owner_all, error);

  // Renamed into place, so that a reader sees the whole file or none.
  const fs::path draft = file_for(fmt::format("{} draft {}", key, std::random_device()()));
  const uint64_t sum = checksum(key, data);
  std::ofstream file(draft, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&sum), sizeof sum);
  file.write(reinterpret_cast<const char*>(data.data()), std::ssize(data));
  file.close();
  if (file) fs::rename(draft, file_for(key), error);
  if (!file || error) fs::remove(draft, error);
}

std::vector<DiskCache::Entry> DiskCache::entries() const {
  std::vector<Entry> found;
  std::error_code error;
  for (fs::directory_iterator next(folder_, error), end; next != end; next.increment(error)) {
    if (next->path().extension() != kExtension) continue;
    Entry entry{next->last_write_time(error), next->file_size(error), next->path()};
    if (!error) found.push_back(std::move(entry));
  }
  return found;
}

void DiskCache::trim() const {
  std::vector<Entry> found = entries();
  std::ranges::sort(found, std::greater{}, &Entry::written);
  uint64_t total_bytes = 0;
  std::error_code ignored;
  for (const Entry& entry : found) {
    total_bytes += entry.size_bytes;
    if (total_bytes > limit_bytes_) fs::remove(entry.path, ignored);
  }
}

bool DiskCache::works() const {
  const std::string key = fmt::format("probe {}", std::random_device()());
  write(key, std::as_bytes(std::span(key)));
  const bool found = !read(key).empty();
  std::error_code ignored;
  if (found) fs::remove(file_for(key), ignored);
  return found;
}

}  // namespace vulkite
