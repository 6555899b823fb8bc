#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <shared_mutex>
#include <typeinfo>
#include <unordered_map>

namespace vulkite::host {

// Gives the C API's objects numbers that never repeat, so that a stale handle is recognised where
// a stale address would crash. Thread-safe.
class HandleTable {
 public:
  using Id = uintptr_t;

  static HandleTable& shared();

  Id insert(const std::type_info& type, std::shared_ptr<void> object);

  // A number for a part of an object, good until the owner's is removed. 0 if that has happened.
  Id lend(Id owner, const std::type_info& type, const void* part);

  // Null unless `id` stands for an object of this type.
  std::shared_ptr<void> find(Id id, const std::type_info& type) const;

  // Ignores a number that is stale, lent or of another type.
  void remove(Id id, const std::type_info& type) noexcept;

 private:
  struct Entry {
    const std::type_info* type = nullptr;
    std::shared_ptr<void> object;
    bool is_lent = false;
    std::map<const void*, Id> parts;
  };

  void erase_with_parts(Id id) noexcept;

  mutable std::shared_mutex mutex_;
  std::unordered_map<Id, Entry> entries_;
  Id last_ = Id{1} << 56U;  // beyond any address, so that a pointer is never taken for a handle
};

}  // namespace vulkite::host
