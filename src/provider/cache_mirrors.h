#pragma once

#include <list>
#include <memory>

#include "provider/host_cache.h"

namespace vulkite::provider {

// Copies on the device of caches that the host keeps. The host's are the truth: each run writes its
// new rows back, so a mirror may be dropped at any time. One is used again only by a run that goes
// on exactly where the last on that memory ended, and finds that run's last row in every cache.
// Past the first layer, that row depends on all the tokens before it. Not thread-safe.
class CacheMirrors {
 public:
  struct Mirror {
    struct Copy {
      std::unique_ptr<Buffer> buffer;
      int64_t rows = 0;  // of a plane, by position
    };

    std::vector<int64_t> identity;
    std::vector<std::span<const std::byte>> memory;  // only compared, since it may have been freed
    std::vector<Copy> copies;
    Elements counts;  // none, if it is not known to match the host
    std::vector<std::byte> last_rows;
  };

  explicit CacheMirrors(std::shared_ptr<Device> device) : device_(std::move(device)) {}

  // Gives a mirror that holds the step's past, and has room for its tokens.
  Mirror& open(std::span<const HostCache> caches, const DecoderStep& step);
  // For when the run has succeeded, and the host has its rows.
  static void close(Mirror& mirror, std::span<const HostCache> caches, const DecoderStep& step);

  uint64_t take_uploaded_bytes() { return std::exchange(uploaded_bytes_, 0); }

 private:
  Mirror& find(std::span<const HostCache> caches);
  void drop_idle(const Mirror& used);
  int64_t rows_for(const HostCache& cache, const DecoderStep& step) const;
  std::unique_ptr<Buffer> allocate(uint64_t size_bytes);
  void grow(Mirror::Copy& copy, const HostCache& cache, const DecoderStep& step);
  void refill(Mirror::Copy& copy, const HostCache& cache, const DecoderStep& step);

  std::shared_ptr<Device> device_;
  std::list<Mirror> mirrors_;  // the most recently used first
  uint64_t uploaded_bytes_ = 0;
};

}  // namespace vulkite::provider
