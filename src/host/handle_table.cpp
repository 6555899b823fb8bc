#include "host/handle_table.h"

#include <mutex>

namespace vulkite::host {

HandleTable& HandleTable::shared() {
  // Never destroyed: an app may release handles from its own static destructors.
  static HandleTable& table = *new HandleTable();
  return table;
}

HandleTable::Id HandleTable::insert(const std::type_info& type, std::shared_ptr<void> object) {
  const std::scoped_lock lock(mutex_);
  entries_.emplace(++last_, Entry{.type = &type, .object = std::move(object)});
  return last_;
}

HandleTable::Id HandleTable::lend(Id owner, const std::type_info& type, const void* part) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(owner);
  if (found == entries_.end()) return 0;
  Entry& whole = found->second;
  Id& id = whole.parts[part];
  if (id == 0) {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): lent handles are const
    const std::shared_ptr<void> object(whole.object, const_cast<void*>(part));
    entries_.emplace(++last_, Entry{.type = &type, .object = object, .is_lent = true});
    id = last_;
  }
  return id;
}

std::shared_ptr<void> HandleTable::find(Id id, const std::type_info& type) const {
  const std::shared_lock lock(mutex_);
  const auto found = entries_.find(id);
  return found != entries_.end() && *found->second.type == type ? found->second.object : nullptr;
}

void HandleTable::remove(Id id, const std::type_info& type) noexcept {
  std::shared_ptr<void> object;  // outlasts the lock, because a session's end waits for its runs
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end() || *found->second.type != type || found->second.is_lent) return;
  object = std::move(found->second.object);
  erase_with_parts(id);
}

void HandleTable::erase_with_parts(Id id) noexcept {
  const auto entry = entries_.extract(id);
  if (entry.empty()) return;
  for (const auto& [part, lent] : entry.mapped().parts) erase_with_parts(lent);
}

}  // namespace vulkite::host
