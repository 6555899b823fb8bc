#include "provider/address_space.h"

#include <bit>
#include <utility>

#include "base/error.h"

namespace vulkite::provider {
namespace {

// Far above what a process can map, and still positive as the int64 that Python holds.
constexpr uint64_t kFirstAddress = uint64_t{1} << 62U;
constexpr uint64_t kSlotBytes = uint64_t{1} << 40U;

struct SlotAndOffset {
  uint64_t slot;
  uint64_t offset_bytes;
};

// A host address wraps round to a slot that does not exist.
SlotAndOffset split(const void* address) {
  const uint64_t distance = std::bit_cast<uint64_t>(address) - kFirstAddress;
  return {.slot = distance / kSlotBytes, .offset_bytes = distance % kSlotBytes};
}

}  // namespace

AddressSpace& AddressSpace::shared() {
  // Never destroyed: ONNX Runtime frees tensors from its own static destructors.
  static AddressSpace& space = *new AddressSpace();
  return space;
}

void* AddressSpace::insert(std::unique_ptr<Buffer> buffer) {
  const std::scoped_lock lock(mutex_);
  if (free_slots_.empty()) {
    slots_.emplace_back();
    free_slots_.reserve(slots_.capacity());  // so that remove() cannot fail
    free_slots_.push_back(slots_.size() - 1);
  }
  const uint64_t slot = free_slots_.back();
  free_slots_.pop_back();
  slots_[slot] = std::move(buffer);
  return std::bit_cast<void*>(kFirstAddress + (slot * kSlotBytes));
}

std::unique_ptr<Buffer> AddressSpace::remove(const void* address) {
  const auto [slot, offset_bytes] = split(address);
  const std::scoped_lock lock(mutex_);
  if (slot >= slots_.size() || !slots_[slot] || offset_bytes != 0) return nullptr;
  free_slots_.push_back(slot);
  return std::move(slots_[slot]);
}

void AddressSpace::note_failed_allocation(std::exception_ptr cause) {
  const std::scoped_lock lock(mutex_);
  failed_allocation_ = std::move(cause);
}

BufferPlace AddressSpace::find(const void* address, uint64_t size_bytes) const {
  const auto [slot, offset_bytes] = split(address);
  const std::scoped_lock lock(mutex_);
  if (address == nullptr && failed_allocation_) std::rethrow_exception(failed_allocation_);
  Buffer* buffer = slot < slots_.size() ? slots_[slot].get() : nullptr;
  if (buffer == nullptr || offset_bytes + size_bytes > buffer->size_bytes()) {
    fail(ErrorCode::kInvalidArgument,
         "the tensor of {} bytes at {} does not lie in memory from vulkite's allocator", size_bytes,
         address);
  }
  return {.buffer = buffer, .offset_bytes = offset_bytes};
}

DeviceRange locate(const Runtime& ort, const OrtValue* tensor) {
  const auto size_bytes = ort.get<size_t>(ort->GetTensorSizeInBytes, tensor);
  if (size_bytes == 0) return {};
  const auto* address = ort.get<const void*>(ort->GetTensorData, tensor);
  return {.place = AddressSpace::shared().find(address, size_bytes), .size_bytes = size_bytes};
}

}  // namespace vulkite::provider
