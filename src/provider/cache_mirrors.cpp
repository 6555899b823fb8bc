#include "provider/cache_mirrors.h"

#include <bit>

#include "vulkan/device.h"

namespace vulkite::provider {
namespace {

// A host's cache is often sized for the model's whole context, so a mirror grows with the tokens.
constexpr uint64_t kLeastMirrorRows = 1024;
constexpr uint64_t kSpareMirrorRows = 128;
// Nothing tells us that a generator has ended, so those of idle mirrors may be long gone.
constexpr size_t kMostMirrors = 16;
constexpr uint64_t kIdleShareOfMemory = 8;

std::vector<std::byte> last_rows_of(std::span<const HostCache> caches, const Elements& counts) {
  std::vector<std::byte> bytes;
  for (const HostCache& cache : caches) {
    for (int64_t plane = 0; plane < cache.planes(); ++plane) {
      const auto row =
          cache.past_rows(plane, counts[cache.sequence_of(plane)]).last(cache.row_bytes());
      bytes.insert(bytes.end(), row.begin(), row.end());
    }
  }
  return bytes;
}

bool continues(const CacheMirrors::Mirror& mirror, std::span<const HostCache> caches,
               const DecoderStep& step) {
  if (std::ssize(mirror.counts) != step.batch()) return false;
  for (int64_t sequence = 0; sequence < step.batch(); ++sequence) {
    if (mirror.counts[sequence] != step.past(sequence)) return false;
  }
  return last_rows_of(caches, mirror.counts) == mirror.last_rows;
}

bool share_memory(const CacheMirrors::Mirror& a, const CacheMirrors::Mirror& b) {
  return std::ranges::any_of(a.memory, [&](std::span<const std::byte> one) {
    return std::ranges::any_of(b.memory, [&](std::span<const std::byte> other) {
      const auto distance =
          std::bit_cast<uintptr_t>(one.data()) - std::bit_cast<uintptr_t>(other.data());
      return distance < other.size() || 0 - distance < one.size();
    });
  });
}

}  // namespace

CacheMirrors::Mirror& CacheMirrors::open(std::span<const HostCache> caches,
                                         const DecoderStep& step) {
  uint64_t needed_bytes = 0;
  for (const HostCache& cache : caches) {
    needed_bytes += cache.planes() * step.end() * cache.row_bytes();
  }
  if (const Adapter& adapter = device_->adapter(); needed_bytes > adapter.memory_bytes) {
    fail(ErrorCode::kOutOfMemory, "the cache of {} tokens takes {} bytes, and {} has {}",
         step.end(), needed_bytes, adapter.name, adapter.memory_bytes);
  }

  Mirror& mirror = find(caches);
  const bool is_fresh = continues(mirror, caches, step);
  mirror.counts.clear();
  if (!is_fresh) drop_idle(mirror);
  for (size_t index = 0; index < caches.size(); ++index) {
    Mirror::Copy& copy = mirror.copies[index];
    if (!is_fresh) refill(copy, caches[index], step);
    if (copy.rows < step.end()) grow(copy, caches[index], step);
  }
  return mirror;
}

void CacheMirrors::close(Mirror& mirror, std::span<const HostCache> caches,
                         const DecoderStep& step) {
  if (mirror.identity.empty()) return;
  mirror.last_rows = last_rows_of(caches, step.counts());
  mirror.counts = step.counts();
}

// Caches whose past is not their present all get one mirror, which has no identity.
CacheMirrors::Mirror& CacheMirrors::find(std::span<const HostCache> caches) {
  Mirror wanted;
  if (std::ranges::all_of(caches, &HostCache::is_shared)) {
    wanted.identity.reserve(4 * caches.size());
    wanted.memory.reserve(caches.size());
    for (const HostCache& cache : caches) {
      wanted.identity.insert(wanted.identity.end(),
                             {std::bit_cast<intptr_t>(cache.memory().data()), cache.planes(),
                              cache.size().rows, cache.row_bytes()});
      wanted.memory.push_back(cache.memory());
    }
  }
  const auto found = std::ranges::find(mirrors_, wanted.identity, &Mirror::identity);
  if (found != mirrors_.end()) {
    mirrors_.splice(mirrors_.begin(), mirrors_, found);
  } else {
    wanted.copies.resize(caches.size());
    mirrors_.push_front(std::move(wanted));
  }
  return mirrors_.front();
}

void CacheMirrors::drop_idle(const Mirror& used) {
  size_t count = 0;
  uint64_t held_bytes = 0;
  std::erase_if(mirrors_, [&](const Mirror& mirror) {
    if (&mirror == &used) return false;
    if (share_memory(mirror, used)) return true;
    for (const Mirror::Copy& copy : mirror.copies) {
      held_bytes += copy.buffer ? copy.buffer->size_bytes() : 0;
    }
    return ++count >= kMostMirrors ||
           held_bytes > device_->adapter().memory_bytes / kIdleShareOfMemory;
  });
}

int64_t CacheMirrors::rows_for(const HostCache& cache, const DecoderStep& step) const {
  uint64_t rows = std::max(kLeastMirrorRows, std::bit_ceil(step.end() + kSpareMirrorRows));
  rows = std::min<uint64_t>(
      rows, device_->abilities().max_buffer_range_bytes / (cache.planes() * cache.row_bytes()));
  if (cache.is_shared() && cache.size().window == 0) {
    rows = std::min<uint64_t>(rows, cache.size().rows);
  }
  return std::max(static_cast<int64_t>(rows), step.end());
}

std::unique_ptr<Buffer> CacheMirrors::allocate(uint64_t size_bytes) {
  try {
    return std::make_unique<Buffer>(device_, size_bytes);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kOutOfMemory || mirrors_.size() == 1) throw;
    mirrors_.resize(1);
    return std::make_unique<Buffer>(device_, size_bytes);
  }
}

void CacheMirrors::grow(Mirror::Copy& copy, const HostCache& cache, const DecoderStep& step) {
  const int64_t rows = rows_for(cache, step);
  const uint64_t row_bytes = cache.row_bytes();
  auto larger = allocate(cache.planes() * rows * row_bytes);
  for (int64_t plane = 0; plane < cache.planes(); ++plane) {
    copy_on_device({copy.buffer.get(), plane * copy.rows * row_bytes},
                   {larger.get(), plane * rows * row_bytes},
                   step.past(cache.sequence_of(plane)) * row_bytes);
  }
  copy = {std::move(larger), rows};
}

void CacheMirrors::refill(Mirror::Copy& copy, const HostCache& cache, const DecoderStep& step) {
  const int64_t rows = rows_for(cache, step);
  const uint64_t size_bytes = cache.planes() * rows * cache.row_bytes();
  if (!copy.buffer || copy.buffer->size_bytes() / size_bytes != 1) {
    copy.buffer.reset();
    copy.buffer = allocate(size_bytes);
  }
  copy.rows = rows;
  for (int64_t plane = 0; plane < cache.planes(); ++plane) {
    const int64_t count = step.past(cache.sequence_of(plane));
    const std::span past = cache.past_rows(plane, count);
    copy.buffer->upload((plane * rows + cache.size().evicted(count)) * cache.row_bytes(), past);
    uploaded_bytes_ += past.size();
  }
}

}  // namespace vulkite::provider
