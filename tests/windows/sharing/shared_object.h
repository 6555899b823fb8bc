#pragma once
// Wine has no CreateSharedHandle. In its place, a shared handle is that of a section of memory,
// which starts with a description of the object.

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "base/deadline.h"
#include "base/windows/win32.h"
#include "vulkite/vulkite.h"

inline constexpr uint64_t kAdapterLuid = 0x0000'0002'0000'BEEF;

struct SharedObject {
  static constexpr size_t kFloats = 1024;

  // Null if the handle is of something else. The view is never unmapped.
  static SharedObject* of(HANDLE handle) {
    return static_cast<SharedObject*>(
        MapViewOfFile(handle, FILE_MAP_ALL_ACCESS, 0, 0, sizeof(SharedObject)));
  }

  // False if the count does not reach `value` within the time.
  bool reaches(uint64_t value, int milliseconds) const {
    const auto deadline = vulkite::Clock::now() + std::chrono::milliseconds(milliseconds);
    while (count < value && vulkite::Clock::now() < deadline) Sleep(1);
    return count >= value;
  }

  vulkite_handle_type type;
  uint64_t luid;
  std::atomic<uint64_t> count;                      // of a fence
  alignas(4096) std::array<float, kFloats> floats;  // of a buffer or a heap
};

// The app's side of one.
class SharedHandle {
 public:
  explicit SharedHandle(vulkite_handle_type type, uint64_t luid = kAdapterLuid)
      : handle_(CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0,
                                   sizeof(SharedObject), nullptr)),
        object_(SharedObject::of(handle_.get())) {
    object_->type = type;
    object_->luid = luid;
  }

  SharedObject* operator->() const { return object_; }
  HANDLE get() const { return handle_.get(); }
  int64_t number() const { return std::bit_cast<int64_t>(get()); }
  // False if it was closed already.
  bool close() { return CloseHandle(handle_.release()) != FALSE; }

 private:
  vulkite::OwnedHandle handle_;
  SharedObject* object_;
};
