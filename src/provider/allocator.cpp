#include "provider/allocator.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "base/arithmetic.h"
#include "base/error.h"
#include "provider/address_space.h"

namespace vulkite::provider {
namespace {

constexpr size_t kMaxIdleBuffers = 64;

}  // namespace

uint32_t vendor_id() {
  // "V", and the number of a page of this copy.
  const uintptr_t page = std::bit_cast<uintptr_t>(&kMaxIdleBuffers) >> 12U;
  return 0x56000000U | static_cast<uint32_t>(page & 0xFFFFFFU);
}

Allocator::Allocator(const OrtMemoryInfo* info, DeviceSource device, uint64_t max_idle_bytes)
    : OrtAllocator{}, info_(info), device_(std::move(device)), max_idle_bytes_(max_idle_bytes) {
  version = kApiVersion;
  Alloc = [](OrtAllocator* self, size_t size) {
    return static_cast<Allocator*>(self)->allocate(size);
  };
  Free = [](OrtAllocator* self, void* address) { static_cast<Allocator*>(self)->free(address); };
  Info = [](const OrtAllocator* self) { return static_cast<const Allocator*>(self)->info_; };
}

void* Allocator::allocate(uint64_t size_bytes) noexcept {
  if (size_bytes == 0) return nullptr;
  try {
    return AddressSpace::shared().insert(take_buffer(round_up(size_bytes, kTensorAlignmentBytes)));
  } catch (...) {
    AddressSpace::shared().note_failed_allocation(std::current_exception());
    return nullptr;
  }
}

std::unique_ptr<Buffer> Allocator::take_buffer(uint64_t size_bytes) {
  const std::scoped_lock lock(mutex_);
  // The oldest buffer of the size, whatever order they were freed in: each tensor of a run then
  // gets the buffer that it had in the last run, and the engine has nothing to bind anew.
  auto found = idle_.end();
  for (auto idle = idle_.begin(); idle != idle_.end(); ++idle) {
    if ((*idle)->size_bytes() != size_bytes) continue;
    if (found == idle_.end() || (*idle)->serial() < (*found)->serial()) found = idle;
  }
  if (found != idle_.end()) {
    std::unique_ptr<Buffer> buffer = std::move(*found);
    idle_.erase(found);
    return buffer;
  }
  if (dropped_sizes_.contains(size_bytes)) {
    recurring_sizes_.insert(size_bytes);
  } else {
    dropped_sizes_.clear();
    recurring_sizes_.clear();
    trim();
  }
  try {
    return std::make_unique<Buffer>(device_(), size_bytes);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kOutOfMemory || idle_.empty()) throw;
    idle_.clear();
    return std::make_unique<Buffer>(device_(), size_bytes);
  }
}

void Allocator::free(const void* address) noexcept {
  std::unique_ptr<Buffer> buffer = AddressSpace::shared().remove(address);
  if (!buffer || max_idle_bytes_ == 0) return;
  const std::scoped_lock lock(mutex_);
  try {
    idle_.push_back(std::move(buffer));
    trim();
  } catch (const std::bad_alloc&) {
    idle_.clear();
  }
}

// The most recently freed stay.
void Allocator::trim() {
  uint64_t room_bytes = max_idle_bytes_;
  size_t kept = 0;
  for (auto& idle : idle_ | std::views::reverse) {
    const uint64_t size_bytes = idle->size_bytes();
    const uint64_t counted_bytes = recurring_sizes_.contains(size_bytes) ? 0 : size_bytes;
    if (counted_bytes <= room_bytes && kept < kMaxIdleBuffers) {
      room_bytes -= counted_bytes;
      ++kept;
    } else {
      dropped_sizes_.insert(size_bytes);
      idle.reset();
    }
  }
  std::erase(idle_, nullptr);
}

}  // namespace vulkite::provider
